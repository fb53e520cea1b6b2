#include "gui/widgets.h"

#include <QAbstractItemView>
#include <QKeyEvent>
#include <QScrollArea>
#include <QStyle>
#include <QStylePainter>
#include <QStyledItemDelegate>

namespace warplens::gui {
namespace {

// Its list is as wide as its longest item, however narrow the box is.
class WideChoice : public QComboBox {
 public:
  void showPopup() override {
    constexpr int padding_and_scroll_bar = 40;
    view()->setMinimumWidth(view()->sizeHintForColumn(0) + padding_and_scroll_bar);
    QComboBox::showPopup();
  }
};

}  // namespace

QLabel* make_label(const QString& text, const char* kind, bool wraps) {
  auto* const label = new QLabel(text);
  label->setTextFormat(Qt::PlainText);
  label->setProperty("kind", kind);
  label->setWordWrap(wraps);
  if (wraps) label->setMinimumWidth(40);
  return label;
}

QLabel* make_eliding_label(const char* kind) {
  class ElidingLabel : public QLabel {
    void paintEvent(QPaintEvent* /*event*/) override {
      const QString shown = fontMetrics().elidedText(text(), Qt::ElideRight, contentsRect().width());
      QStylePainter(this).drawItemText(contentsRect(), static_cast<int>(alignment()), palette(), isEnabled(),
                                       shown, foregroundRole());
    }
  };
  auto* const label = new ElidingLabel;
  label->setTextFormat(Qt::PlainText);
  label->setProperty("kind", kind);
  label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  return label;
}

void set_kind(QWidget* widget, const char* kind) {
  if (widget->property("kind") == kind) return;
  widget->setProperty("kind", kind);
  widget->style()->polish(widget);
}

QPushButton* make_button(const QString& text, const std::function<void()>& clicked, const char* kind) {
  auto* const button = new QPushButton(QString(text).replace("&", "&&"));
  button->setAccessibleName(QString(text).remove("…"));
  button->setProperty("kind", kind);
  button->setFocusPolicy(Qt::TabFocus);
  QObject::connect(button, &QPushButton::clicked, button, clicked);
  return button;
}

QLineEdit* make_field(const QString& name, const QString& placeholder) {
  auto* const field = new QLineEdit;
  field->setAccessibleName(name);
  field->setPlaceholderText(placeholder);
  field->setMinimumWidth(36);
  field->setMaxLength(INT_MAX);
  return field;
}

QComboBox* make_choice(const QString& name, const QStringList& choices, const char* kind) {
  auto* const choice = new WideChoice;
  choice->setAccessibleName(name);
  choice->setToolTip(name);
  choice->setProperty("kind", kind);
  choice->setItemDelegate(new QStyledItemDelegate(choice));
  choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  choice->setMaxVisibleItems(24);
  choice->addItems(choices);
  return choice;
}

QTabBar* make_tabs(const QString& name, const QStringList& titles) {
  auto* const tabs = new QTabBar;
  tabs->setAccessibleName(name);
  tabs->setDrawBase(false);
  tabs->setExpanding(false);
  for (const QString& title : titles) tabs->addTab(title);
  return tabs;
}

QFrame* make_frame(const char* name, QLayout* layout) {
  auto* const frame = new QFrame;
  frame->setObjectName(name);
  if (layout != nullptr) frame->setLayout(layout);
  return frame;
}

QWidget* make_scrolling(QLayout* layout) {
  auto* const content = new QWidget;
  content->setLayout(layout);
  auto* const area = new QScrollArea;
  area->setWidget(content);
  area->setWidgetResizable(true);
  area->setFocusPolicy(Qt::NoFocus);
  area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  return area;
}

void clear_layout(QLayout* layout) {
  while (QLayoutItem* const item = layout->takeAt(0)) {
    if (item->layout() != nullptr) clear_layout(item->layout());
    if (QWidget* const widget = item->widget()) {
      // Later, because the click that led here may still be on its way out of the widget.
      widget->hide();
      widget->deleteLater();
    }
    delete item;
  }
}

TabRow::TabRow(QLayout* tabs, QLayout* controls) {
  setLayout(line_up<QHBoxLayout>({tabs, controls}, 2, {4, 0, 0, 0}));
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

bool TabRow::event(QEvent* event) {
  if (event->type() == QEvent::Resize || event->type() == QEvent::LayoutRequest) {
    auto& row = *static_cast<QBoxLayout*>(layout());
    const bool fits = row.itemAt(0)->sizeHint().width() + row.itemAt(1)->sizeHint().width() + 6 <= width();
    row.setDirection(fits ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
  }
  return QWidget::event(event);
}

ClickableRow::ClickableRow(const QString& mark, const QString& text, const char* kind,
                           std::function<void()> clicked)
    : clicked_(std::move(clicked)) {
  QLabel* const sign = make_label(mark, kind);
  sign->setAlignment(Qt::AlignTop | Qt::AlignHCenter);
  sign->setFixedWidth(static_cast<int>(15 * theme().scale));
  setLayout(line_up<QHBoxLayout>({sign, make_label(text, kind, true)}, 5, {1, 2, 1, 2}));
  setAccessibleName(text);
  if (!clicked_) return;
  setProperty("kind", "finding");
  setFocusPolicy(Qt::TabFocus);
  setCursor(Qt::PointingHandCursor);
}

void ClickableRow::mousePressEvent(QMouseEvent* /*event*/) {
  if (clicked_) clicked_();
}

void ClickableRow::keyPressEvent(QKeyEvent* event) {
  const bool activates = event->key() == Qt::Key_Return || event->key() == Qt::Key_Space;
  activates&& clicked_ ? clicked_() : QFrame::keyPressEvent(event);
}

}  // namespace warplens::gui
