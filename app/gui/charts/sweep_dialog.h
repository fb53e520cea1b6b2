// Sets up a sweep over any sizes, launches, kernels and devices.
#pragma once

#include <QDialog>

#include "gui/model/sweeps.h"

namespace warplens::gui {

// Accepted once it has started the sweep "custom".
QDialog* make_sweep_dialog(QWidget* parent, Session& session, Sweeps& sweeps);

}  // namespace warplens::gui
