// The sweep behind each chart: one that was run here, or else a recorded one, or else an estimate.
#pragma once

#include "gui/model/session.h"

namespace warplens::gui {

class Sweeps : public QObject {
  Q_OBJECT

 public:
  struct Shown {
    const Sweep* sweep = nullptr;
    QString why_not;
  };

  explicit Sweeps(Session& session);

  Shown shown(const std::string& chart);
  // Measures on a GPU, and estimates where there is none.
  void start(const std::string& chart);
  void start(const std::string& chart, const SweepRequest& request);
  // Makes a point's launch the session's.
  void load(const std::string& chart, const SweepPoint& point);
  bool idle() const { return !estimating_thread_.busy(); }

  std::map<std::string, Sweep> finished() const;
  void adopt(const std::map<std::string, Sweep>& saved);

  struct Baseline {
    std::optional<PastRun> run;
    std::map<std::string, Sweep> sweeps;
  };
  const Baseline& baseline() const { return baseline_; }
  void set_baseline(Baseline baseline);

 signals:
  void changed();

 private:
  struct Entry {
    std::vector<Experiment> experiments;
    std::string estimated_for;
    Sweep sweep;
    QString problem;
  };

  Session& session_;
  std::map<std::string, Entry> entries_;
  Baseline baseline_;
  std::string running_;
  Lab estimating_lab_;
  JobThread estimating_thread_;
};

}  // namespace warplens::gui
