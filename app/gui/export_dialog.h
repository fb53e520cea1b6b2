// Saves or copies a view, a chart, a replay or data.
#pragma once

#include <QDialog>
#include <filesystem>

namespace warplens::gui {

class MainWindow;

QDialog* make_export_dialog(MainWindow& window);
// Empty if the person thought better of it. A name with no extension gets the suggested one's.
std::filesystem::path ask_where_to_save(QWidget* parent, const QString& title,
                                        const std::filesystem::path& suggestion);

}  // namespace warplens::gui
