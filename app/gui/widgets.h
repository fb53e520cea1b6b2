// Small builders for the window's controls. Each control gets the name that a screen reader says.
#pragma once

#include <QBoxLayout>
#include <QComboBox>
#include <QFrame>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTabBar>
#include <functional>

#include "gui/paint.h"

namespace warplens::gui {

// `kind` chooses a style of resources/theme.qss. A label's text is never taken for markup.
QLabel* make_label(const QString& text, const char* kind = "", bool wraps = false);
// One line, which ends in "…" where it is longer than the room that it gets.
QLabel* make_eliding_label(const char* kind);
void set_kind(QWidget* widget, const char* kind);
QPushButton* make_button(const QString& text, const std::function<void()>& clicked, const char* kind = "");
QLineEdit* make_field(const QString& name, const QString& placeholder = "");
QComboBox* make_choice(const QString& name, const QStringList& choices, const char* kind = "");
QTabBar* make_tabs(const QString& name, const QStringList& titles);
QFrame* make_frame(const char* name, QLayout* layout = nullptr);
QWidget* make_scrolling(QLayout* layout);
void clear_layout(QLayout* layout);

// A null item stretches.
template <class Layout>
Layout* line_up(std::initializer_list<QObject*> items, int spacing = 8, QMargins margins = {}) {
  auto* const layout = new Layout;
  layout->setSpacing(spacing);
  layout->setContentsMargins(margins);
  for (QObject* const item : items) {
    if (item == nullptr) {
      layout->addStretch(1);
    } else if (auto* const inner = qobject_cast<QLayout*>(item)) {
      layout->addLayout(inner);
    } else {
      layout->addWidget(qobject_cast<QWidget*>(item));
    }
  }
  return layout;
}

// Tabs with controls at their right, or under them where the tabs would otherwise be cut.
class TabRow : public QWidget {
 public:
  TabRow(QLayout* tabs, QLayout* controls);

 protected:
  bool event(QEvent* event) override;
};

// A row of wrapping text that works as a button, for the mouse and the keyboard.
class ClickableRow : public QFrame {
 public:
  ClickableRow(const QString& mark, const QString& text, const char* kind, std::function<void()> clicked);

 protected:
  void mousePressEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  std::function<void()> clicked_;
};

}  // namespace warplens::gui
