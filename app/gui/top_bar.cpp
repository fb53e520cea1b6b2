#include "gui/top_bar.h"

#include <QAbstractItemView>
#include <QInputDialog>
#include <QProgressBar>
#include <QStandardItemModel>

#include "backend/recordings.h"
#include "backend/report.h"
#include "catalog/catalog.h"
#include "gui/widgets.h"

namespace warplens::gui {

TopBar::TopBar(Session& session, OwnSource& own, QLayout* left, QLayout* right)
    : session_(session), own_(own), kernels_(make_choice("Kernel", {})), devices_(make_choice("Device", {})) {
  setObjectName("bar");
  kernels_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  kernels_->setMinimumContentsLength(20);

  kernels_->view()->setObjectName("kernels");
  QPushButton* const run = make_button(
      "Run", [this] { session_.run(); }, "primary");
  run->setShortcut(Qt::Key_F5);
  run->setToolTip("Run again (F5)");
  setLayout(line_up<QHBoxLayout>(
      {make_label("Warplens  ", "brand"), kernels_, devices_, run, left, nullptr, right}, 8, {16, 8, 12, 8}));

  static_cast<QBoxLayout*>(layout())->setStretchFactor(kernels_, 100);
  list_kernels();
  devices_->addItem("Emulator", "emulator");
  devices_->addItem("Another machine…");

  connect(kernels_, &QComboBox::activated, this, [this](int index) {
    const QVariant choice = kernels_->itemData(index);
    session_.set_kernel(choice.typeId() == QMetaType::Int ? own_.kernels().at(choice.toInt())
                                                          : find_built_in(choice.toString().toStdString()));
  });
  connect(devices_, &QComboBox::activated, this, &TopBar::choose_device);
  connect(&session, &Session::experiment_changed, this, &TopBar::show_experiment);
  connect(&session, &Session::result_changed, this, &TopBar::show_experiment);
  connect(&own, &OwnSource::compiled, this, &TopBar::list_kernels);

  thread_.submit("devices", [this](const Control& control, const JobThread::Deliver& deliver) {
    const DeviceList found = Lab::list_devices(control);
    deliver([this, found] {
      int place = 0;
      for (const DeviceInfo& device : std::span(found.devices).first(found.devices.size() - 1)) {
        devices_->removeItem(devices_->findData(qstr(device.id)));
        devices_->insertItem(place, QString("GPU %1: %2").arg(place).arg(qstr(device.profile.name)),
                             qstr(device.id));
        ++place;
      }
      show_experiment();
    });
    for (const DeviceInfo& device : found.devices) {
      if (device.is_gpu) remember_profile(device.profile);
    }
  });
}

void TopBar::list_kernels() {
  kernels_->clear();
  const auto heading = [this](const std::string& title) {
    kernels_->addItem(qstr(title));
    static_cast<QStandardItemModel*>(kernels_->model())->item(kernels_->count() - 1)->setEnabled(false);
  };
  if (!own_.kernels().empty()) heading(own_.name());
  for (int i = 0; const KernelPtr& kernel : own_.kernels()) kernels_->addItem(qstr(kernel->name), i++);
  for (const Family& family : kernel_families()) {
    heading(family.title);
    for (const Kernel& kernel : family.kernels)
      kernels_->addItem(qstr(kernel.title) + (kernel.faulty ? " (faulty)" : ""), qstr(kernel.name));
  }
  kernels_->view()->setMinimumWidth(static_cast<int>(370 * theme().scale));
  show_experiment();
}

void TopBar::show_experiment() {
  const Experiment& experiment = session_.experiment();
  if (!experiment.kernel) return;
  const auto own = std::ranges::find(own_.kernels(), experiment.kernel);
  kernels_->setMaximumWidth(static_cast<int>(330 * theme().scale));
  kernels_->setPlaceholderText(qstr(experiment.kernel->name));
  kernels_->setCurrentIndex(experiment.kernel->built_in   ? kernels_->findData(qstr(experiment.kernel->name))
                            : own != own_.kernels().end() ? static_cast<int>(own - own_.kernels().begin()) + 1
                                                          : -1);
  const bool resolves = experiment.device == "auto" || experiment.device == "gpu";
  const QString device = qstr(!resolves           ? experiment.device
                              : session_.result() ? session_.result()->device.id
                                                  : "emulator");
  if (devices_->findData(device) < 0) devices_->insertItem(devices_->count() - 1, device, device);
  devices_->setCurrentIndex(devices_->findData(device));
}

void TopBar::choose_device(int index) {
  Experiment experiment = session_.experiment();
  QString device = devices_->itemData(index).toString();
  if (device.isEmpty())
    device = QInputDialog::getText(this, "Another machine", "ssh:HOST, slurm or slurm:PARTITION",
                                   QLineEdit::Normal, "ssh:")
                 .trimmed();
  if (!device.isEmpty()) experiment.device = device.toStdString();
  session_.set_experiment(experiment);
  show_experiment();
}

StatusLine::StatusLine(Session& session)
    : session_(session),
      text_(make_label("", "small")),
      stage_(make_label("", "small")),
      progress_(new QProgressBar),
      busy_(make_frame("", line_up<QHBoxLayout>({stage_, progress_,
                                                 make_button(
                                                     "Cancel", [this] { session_.cancel(); }, "quiet")}))) {
  constexpr int unnoticed_ms = 200;
  text_->setAccessibleName("Status");
  text_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  progress_->setAccessibleName("Progress");
  progress_->setTextVisible(false);
  progress_->setFixedWidth(160);
  auto* const row = line_up<QHBoxLayout>({text_, busy_}, 8, {16, 0, 12, 2});
  row->setStretch(0, 1);
  row->addStrut(busy_->sizeHint().height());
  setLayout(row);
  busy_->hide();

  JobThread& thread = session.device_thread();
  delay_.setSingleShot(true);
  connect(&delay_, &QTimer::timeout, busy_, &QWidget::show);
  connect(&thread, &JobThread::busy_changed, this, [this, &thread] {
    if (thread.busy() && !delay_.isActive() && !busy_->isVisible()) delay_.start(unnoticed_ms);
    if (thread.busy()) return;
    delay_.stop();
    busy_->hide();
    stage_->clear();
    progress_->setMaximum(0);
  });
  connect(&thread, &JobThread::progressed, this,
          [this](const QString&, const QString& stage, double fraction) {
            stage_->setText(stage);
            progress_->setMaximum(fraction < 0 ? 0 : 1000);
            progress_->setValue(static_cast<int>(fraction * 1000));
          });
  connect(&thread, &JobThread::failed, this,
          [this](const QString&, const QString& message) { say(message, "error"); });
  connect(&session, &Session::result_changed, this, [this] {
    if (!session_.problem().isEmpty())
      return say(session_.problem() + (session_.result() ? " The picture is the last run's." : ""), "error");
    say(qstr(provenance(*session_.result())));
  });
}

void StatusLine::say(const QString& text, const char* kind) {
  text_->setText(text.simplified());
  text_->setToolTip(Qt::convertFromPlainText(text, Qt::WhiteSpaceNormal));
  set_kind(text_, kind);
}

}  // namespace warplens::gui
