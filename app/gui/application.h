// Starts Qt with Warplens's look.
#pragma once

#include <QApplication>
#include <memory>

namespace warplens::gui {

// `argc` must outlive it.
std::unique_ptr<QApplication> start_application(int& argc, char** argv);
// The same with no display.
std::unique_ptr<QApplication> start_offscreen(bool dark = false);

}  // namespace warplens::gui
