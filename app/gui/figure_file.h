// Figures as files and as images. Failures throw InputError.
#pragma once

#include <QImage>
#include <QSize>
#include <filesystem>
#include <functional>
#include <string_view>

class QWidget;

namespace warplens::gui {

class Figure;

// Throws unless the name ends in .png, .pdf or .svg.
void check_figure_file(const std::filesystem::path& path);
// "slide", "column" or "800x500".
QSize parse_figure_size(std::string_view text);

// A Figure is drawn afresh at this size. Any other widget is pictured as it is.
QImage image_of(QWidget& widget, QSize size, double scale);
void save_figure(QWidget& widget, const std::filesystem::path& path, QSize size, double scale);

// A GIF that loops. `frame` is called with 0 and up, and every image has the same size.
void save_animation(const std::filesystem::path& path, size_t frames,
                    const std::function<QImage(size_t)>& frame);

}  // namespace warplens::gui
