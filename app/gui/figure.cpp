#include "gui/figure.h"

#include <qcustomplot.h>

#include <QToolTip>

namespace warplens::gui {

Figure::Figure(const QString& name) {
  setAccessibleName(name);
  setFocusPolicy(Qt::StrongFocus);
  setMinimumSize(240, 130);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  setAttribute(Qt::WA_OpaquePaintEvent);
}

void Figure::render_to(QCPPainter& painter, QSizeF size, bool exporting) {
  exporting_ = exporting;
  painter.setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing);
  const QRectF whole({0, 0}, size);
  painter.fillRect(whole.adjusted(0, 0, 1, 1), theme().card);
  const QRectF area = exporting ? whole.adjusted(14, 12, -14, -10) : whole.adjusted(4, 2, -4, -2);
  draw(painter, area);
  exporting_ = false;
}

void Figure::describe(const QString& text) {
  if (accessibleDescription() != text) setAccessibleDescription(text);
}

void Figure::draw_notice(QPainter& painter, const QRectF& area, const QString& text) {
  const double margin = std::max(10.0, (area.width() - 560) / 2);
  draw_wrapped(painter, area.adjusted(margin, 0, -margin, 0), text, muted(14), Qt::AlignCenter);
  describe(text);
}

bool Figure::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* const help = static_cast<QHelpEvent*>(event);
  const QString tip = tip_at(QPointF(help->pos()) / theme().scale);
  QToolTip::showText(help->globalPos(),
                     tip.isEmpty() ? tip : Qt::convertFromPlainText(tip, Qt::WhiteSpaceNormal), this);
  return true;
}

void Figure::paintEvent(QPaintEvent* /*event*/) {
  QCPPainter painter(this);
  painter.scale(theme().scale, theme().scale);
  render_to(painter, logical_size(), false);
}

void Figure::mousePressEvent(QMouseEvent* event) {
  pointer_ = event->position() / theme().scale;
  dragging_ = false;
}

void Figure::mouseMoveEvent(QMouseEvent* event) {
  const QPointF now = event->position() / theme().scale;
  dragging_ = dragging_ || (now - pointer_).manhattanLength() > 4;
  if (dragging_) dragged(std::exchange(pointer_, now), now);
  update();
}

void Figure::mouseReleaseEvent(QMouseEvent* event) {
  if (!dragging_ && event->button() == Qt::LeftButton) clicked(event->position() / theme().scale);
  update();
}

void Figure::wheelEvent(QWheelEvent* event) {
  const QPointF at = event->position() / theme().scale;
  const QPoint turn = event->angleDelta();
  if (turn.x() != 0) dragged(at, at + QPointF(turn.x(), 0));
  if (turn.y() != 0) zoomed(at, std::pow(1.35, turn.y() / 120.0));
  update();
}

void Figure::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  const QPointF middle = QRectF({0, 0}, logical_size()).center();
  if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
    zoomed(middle, key == Qt::Key_Minus ? 0.5 : 2);
  } else if (!pressed_key(key)) {
    QWidget::keyPressEvent(event);
  }
  update();
}

}  // namespace warplens::gui
