// A model of blocks filling a GPU's multiprocessors in waves.
#pragma once

#include "gui/view.h"

namespace warplens::gui {

class MultiprocessorsView : public View {
 public:
  explicit MultiprocessorsView(Session& session) : View("Multiprocessors", session) {}

  QWidget* make_controls() override;

 protected:
  void draw_result(QCPPainter& painter, const QRectF& area) override;
  void clicked(QPointF at) override;

 private:
  struct Wave {
    QRectF area;
    uint64_t first_block = 0;
  };

  void draw_wave(QPainter& painter, const Wave& wave) const;

  std::vector<Wave> waves_;
  uint32_t multiprocessors_ = 1;
  uint32_t slots_ = 1;
};

// Chooses the GPU that occupancy, waves and estimates are worked out for.
QWidget* make_gpu_choice(Session& session);

}  // namespace warplens::gui
