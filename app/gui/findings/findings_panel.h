// What the launch got right, what it got wrong, and the launches that would mend it.
#pragma once

#include <QWidget>

#include "gui/model/session.h"

class QVBoxLayout;

namespace warplens::gui {

class FindingsPanel : public QWidget {
 public:
  explicit FindingsPanel(Session& session);

  QSize sizeHint() const override;

 private:
  void show_result();
  void add(const Finding& finding);

  Session& session_;
  QVBoxLayout* rows_;
  QString shown_;
};

}  // namespace warplens::gui
