// The window's menu and keys.
#include <QFileDialog>
#include <QMenu>
#include <QMessageBox>
#include <QSettings>
#include <QShortcut>
#include <QSplitter>

#include "backend/recordings.h"
#include "gui/exercises/exercise_panel.h"
#include "gui/export_dialog.h"
#include "gui/main_window.h"
#include "gui/source/code_editor.h"
#include "gui/source/find_bar.h"
#include "gui/source/notice_bar.h"
#include "platform/files.h"
#include "platform/toolkit.h"

namespace warplens::gui {

QMenu* MainWindow::make_menu() {
  auto* const menu = new QMenu(this);
  const auto add_to = [this](QMenu* into, const QString& text, const QKeySequence& keys,
                             const std::function<void()>& work) {
    QAction* const action = into->addAction(text, keys, this, [this, work] { attempt(work); });
    addAction(action);
    return action;
  };
  const auto add = [&](const QString& text, const QKeySequence& keys, const std::function<void()>& work) {
    return add_to(menu, text, keys, work);
  };
  const auto with_file = [this](const QString& title, const QString& filter,
                                const std::function<void(const std::string&)>& use) {
    const QString path =
        QFileDialog::getOpenFileName(this, title, {}, filter, nullptr, QFileDialog::HideNameFilterDetails);
    if (!path.isEmpty()) use(path.toStdString());
  };
  const auto toggle = [&](const QString& text, const QKeySequence& keys, const std::function<bool()>& is_on,
                          const std::function<void(bool)>& set) {
    QAction* const action = add(text, keys, [=] { set(!is_on()); });
    action->setCheckable(true);
    connect(menu, &QMenu::aboutToShow, action, [=] { action->setChecked(is_on()); });
  };
  const auto change = [this](auto alter) {
    Experiment experiment = session_.experiment();
    alter(experiment);
    session_.set_experiment(experiment);
  };

  add("New kernel", QKeySequence::New, [this] {
    sources_.new_kernel();
    source_->editor().setFocus();
  });
  add("Open…", QKeySequence::Open, [=, this] {
    with_file("Open",
              "Sources, handouts and lectures (*.cu *.cuh *.cpp *.cc *.c *.h *.hpp *.warplens "
              "*.lecture);;All files (*)",
              [this](const std::string& path) { open(path); });
  });
  add("Open a project…", {}, [this] {
    const QString folder = QFileDialog::getExistingDirectory(this, "A folder that builds by its own command");
    if (!folder.isEmpty()) open_project(folder.toStdString());
  });
  QMenu* const recent = menu->addMenu("Open recent");
  connect(recent, &QMenu::aboutToShow, this, [this, recent] {
    recent->clear();
    for (const QString& path : QSettings().value("recent").toStringList()) {
      recent->addAction(QString(path).replace("&", "&&"), this,
                        [this, path] { attempt([&] { open(path.toStdString()); }); });
    }
  });
  add("Add a folder of kernels…", {}, [this] {
    const QString folder =
        QFileDialog::getExistingDirectory(this, "A folder of .cu files with launch sheets");
    if (!folder.isEmpty()) add_kernel_folder(folder.toStdString());
  });
  QMenu* const folders = menu->addMenu("Remove a folder of kernels");
  connect(menu, &QMenu::aboutToShow, this, [this, folders] {
    folders->clear();
    for (const std::filesystem::path& folder : top_->added_folders()) {
      folders->addAction(qstr(folder.string()).replace("&", "&&"), this, [this, folder] {
        top_->remove_folder(folder);
        remember_kernel_folders();
      });
    }
    folders->menuAction()->setVisible(!folders->isEmpty());
  });
  add("Recover unsaved source…", {}, [this] { files_.review_drafts(); });
  add("Save source", QKeySequence::Save, [this] {
    const bool is_in_lecture = presenting_ || lecture_panel_->isAncestorOf(focusWidget());
    if (lecture_.is_open() && is_in_lecture) {
      lecture_.save();
    } else {
      files_.save();
    }
  });
  add("Save source as…", {}, [this] { files_.save_as(); });
  add("Save kernel, launch and results…", Qt::CTRL | Qt::SHIFT | Qt::Key_S, [this] {
    const auto path = ask_where_to_save(this, "Save", session_.experiment().kernel->name + ".warplens");
    if (!path.empty()) save_handout(path);
  });
  QAction* const close_source = add("Close source", Qt::CTRL | Qt::Key_W, [this] { files_.close_shown(); });
  connect(&sources_, &OpenSources::state_changed, close_source,
          [this, close_source] { close_source->setEnabled(sources_.shown() != nullptr); });
  menu->addSeparator();
  add("Side by side", Qt::Key_F4,
      [this] { show_view(comparison_.is_shown() ? comparison_.view() : comparison_name)->setFocus(); });
  add_lecture_menu(*menu);
  add("Do an exercise", {}, [this] { exercise_->open_next(); });
  add("Export a student's copy…", {}, [this] { export_student_copy(); });
  menu->addSeparator();
  // With these in menus of their own, the menu fits a laptop's screen.
  QMenu* const edit = menu->addMenu("Edit");
  add_to(edit, "Find…", QKeySequence::Find, [this] { source_->find_bar().open(false); });
  add_to(edit, "Replace…", Qt::CTRL | Qt::Key_H, [this] { source_->find_bar().open(true); });
  add_to(edit, "Comment or uncomment lines", Qt::CTRL | Qt::Key_Slash,
         [this] { source_->editor().toggle_comment(); });
  add_to(edit, "Copy the picture", QKeySequence::Copy, [this] { copy_figure(); });
  edit->addSeparator();
  add_to(edit, "Undo launch change", QKeySequence::Undo, [this] { session_.undo(); });
  add_to(edit, "Redo", Qt::CTRL | Qt::SHIFT | Qt::Key_Z, [this] { session_.redo(); });
  QMenu* const pins = menu->addMenu("Baseline");
  add_to(pins, "Pin this run as the baseline", Qt::CTRL | Qt::Key_B, [this] {
    Sweeps::Baseline baseline{.sweeps = sweeps_.finished()};
    if (const Sweep* const shown = charts_->view().shown_sweep())
      baseline.sweeps[std::string(charts_->view().chart().sweep->name)] = *shown;
    if (!session_.history().empty()) baseline.run = session_.history().back();
    sweeps_.set_baseline(baseline);
  });
  add_to(pins, "Pin a saved file as the baseline…", {}, [=, this] {
    with_file("Baseline", "Warplens files (*.warplens)", [this](const std::string& path) { pin_file(path); });
  });
  add_to(pins, "Remove the baseline", {}, [this] { sweeps_.set_baseline({}); });
  menu->addSeparator();
  toggle(
      "Flush the L2 cache before timing", {}, [this] { return session_.experiment().cache == Cache::Cold; },
      [=](bool on) { change([&](Experiment& each) { each.cache = on ? Cache::Cold : Cache::Warm; }); });
  toggle(
      "Check bounds only, which is faster", {},
      [this] { return session_.experiment().checks == Checks::Bounds; },
      [=](bool on) { change([&](Experiment& each) { each.checks = on ? Checks::Bounds : Checks::All; }); });
  add_pane_menu(*menu);
  toggle(
      "Dark theme", Qt::CTRL | Qt::Key_D, [] { return theme().dark; }, [this](bool on) { set_dark(on); });
  menu->addSeparator();
  QAction* const get_compiler = add("Get NVIDIA's compiler…", {}, [this] { notices_->offer_compiler(); });
  get_compiler->setVisible(false);
  connect(menu, &QMenu::aboutToShow, this, [get_compiler] {
    const std::optional<NvrtcFiles> nvrtc = look_for_nvrtc();
    get_compiler->setVisible(!nvrtc || nvrtc->headers.empty());
  });
  add("Keys and version", QKeySequence::HelpContents, [this] {
    auto* const box = new QMessageBox(
        QMessageBox::NoIcon, "Warplens " WARPLENS_VERSION,
        "F5  run again\nPage Down, Page Up  step the replay\nF6  play or pause\nCtrl+Right, "
        "Ctrl+Left  the lesson's steps\n"
        "Ctrl+1 to Ctrl+8  the views\nF8  between views and charts\nF9  sweep the chart\nF11 "
        " present\nF4  side by side\nF7  add to the lecture\nEsc  cancel, or stop presenting\n"
        "In a view: arrows select, + and − zoom, Home shows all\n\nWarplens " WARPLENS_VERSION
        ". Its sources are MIT; this program is "
        "GPL-3.0, through QCustomPlot and QScintilla.",
        QMessageBox::Ok, this);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->open();
  });
  add("Quit", Qt::CTRL | Qt::Key_Q, [this] { close(); });
  return menu;
}

// A splitter's pane also folds when its handle is dragged to the edge.
void MainWindow::add_pane_menu(QMenu& menu) {
  QMenu* const panes = menu.addMenu("Panes");
  const auto add = [&](const QString& text, Qt::Key key, const std::function<bool()>& is_open,
                       const std::function<void(bool)>& set_open) {
    QAction* const action = panes->addAction(text, Qt::ALT | key, this, [=] { set_open(!is_open()); });
    action->setCheckable(true);
    addAction(action);
    connect(panes, &QMenu::aboutToShow, action, [=] { action->setChecked(is_open()); });
  };
  // The splitters are made after the menu.
  const auto add_split = [&](const QString& text, Qt::Key key, const auto& splitter, int pane,
                             int usual_size) {
    const auto set_open = [=, &splitter](bool open) {
      QList<int> sizes = splitter->sizes();
      const int size = open ? usual_size : 0;
      sizes[1 - pane] += sizes[pane] - size;
      sizes[pane] = size;
      splitter->setSizes(sizes);
    };
    add(
        text, key, [pane, &splitter] { return splitter->sizes().at(pane) > 0; }, set_open);
  };
  add(
      "Launch", Qt::Key_1, [this] { return !launch_pane_->isHidden(); },
      [this](bool open) { launch_pane_->setVisible(open); });
  add_split("Launch and source", Qt::Key_2, columns_, 0, left_column_width);
  add_split("Charts", Qt::Key_3, rows_, 1, 280);
}

void MainWindow::add_keys() {
  const auto on = [this](const QKeySequence& keys, const std::function<void()>& work) {
    connect(new QShortcut(keys, this), &QShortcut::activated, this, work);
  };
  // A clicker sends Page Down and Page Up.
  on(Qt::Key_PageDown, [this] { click_through(1); });
  on(Qt::Key_PageUp, [this] { click_through(-1); });
  on(Qt::SHIFT | Qt::Key_PageDown, [this] { views_->replay_bar().step(1); });
  on(Qt::SHIFT | Qt::Key_PageUp, [this] { views_->replay_bar().step(-1); });
  on(Qt::Key_F6, [this] { views_->replay_bar().toggle_playing(); });
  const auto advance = [this](int direction) {
    if (!is_lecturing()) return source_->advance_lesson(direction);
    owed_clicks_.clear();
    turn_slide(direction, SlidePlayer::Entry::FirstStep);
  };
  on(Qt::CTRL | Qt::Key_Right, [=] { advance(1); });
  on(Qt::CTRL | Qt::Key_Left, [=] { advance(-1); });
  on(Qt::Key_F8, [this] {
    const bool at_charts = presenting_ ? chart_is_in_front_ : charts_->view().hasFocus();
    show_view(at_charts ? views_->current_name() : qstr(charts_->view().chart().name))->setFocus();
  });
  on(Qt::Key_F3, [this] { source_->find_bar().find(true); });
  on(Qt::SHIFT | Qt::Key_F3, [this] { source_->find_bar().find(false); });
  on(Qt::Key_F9, [this] { charts_->sweep(); });
  on(Qt::Key_Escape, [this] { escape(); });
  const auto choose_view = [this](const QString& name) {
    if (comparison_.is_shown()) return comparison_.set_view(name);
    show_view(name)->setFocus();
  };
  int key = Qt::Key_1;
  for (const char* const name :
       {"threads", "arrays", "shared", "warps", "multiprocessors", "host", "flow", "tiles"})
    on(Qt::CTRL | static_cast<Qt::Key>(key++), [=] { choose_view(name); });
}

}  // namespace warplens::gui
