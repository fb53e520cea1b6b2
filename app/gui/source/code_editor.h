// QScintilla, dressed for CUDA or PTX.
#pragma once

#include <Qsci/qsciscintilla.h>

#include <map>

#include "gui/paint.h"

namespace warplens::gui {

class CodeEditor : public QsciScintilla {
 public:
  struct Note {
    QString text;
    QColor colour;
  };

  CodeEditor(const QString& name, bool is_cuda);

  void apply_colours();
  // Lines count from 1.
  void show_counts(const std::map<int, QString>& counts);
  void show_notes(const std::map<int, Note>& notes);
  void highlight(const std::vector<int>& lines);

 protected:
  bool event(QEvent* event) override;

 private:
  bool is_cuda_;
  std::vector<int> highlighted_;
};

}  // namespace warplens::gui
