// The bar with the kernel and device pickers, and the line at the bottom that shows progress and sources.
#pragma once

#include <QFrame>

#include "gui/source/own_source.h"

class QComboBox;
class QHBoxLayout;
class QLabel;
class QProgressBar;
class QPushButton;

namespace warplens::gui {

class TopBar : public QFrame {
 public:
  // `left` follows Run, and `right` stands at the far end.
  TopBar(Session& session, OwnSource& own, QLayout* left, QLayout* right);

  bool idle() const { return !thread_.busy(); }

 private:
  void list_kernels();
  void show_experiment();
  void choose_device(int index);

  Session& session_;
  OwnSource& own_;
  QComboBox* kernels_;
  QComboBox* devices_;
  JobThread thread_;
};

class StatusLine : public QWidget {
 public:
  explicit StatusLine(Session& session);

  // Stays until the next result.
  void say(const QString& text, const char* kind = "small");

 private:
  Session& session_;
  QLabel* text_;
  QLabel* stage_;
  QProgressBar* progress_;
  QWidget* busy_;
  QTimer delay_;
};

}  // namespace warplens::gui
