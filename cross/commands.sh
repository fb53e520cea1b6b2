# The commands of ./dev that build for Windows and for Arm64. What they fetch, and Qt, are kept in $cross_folder.
cross_folder=${WARPLENS_CROSS_FOLDER:-$root/.cross}

# cross_build SYSTEM FOLDER TARGET [cmake options]
cross_build() {
  local system=$1 folder=$2 target=$3
  shift 3
  build build warplens
  build "$folder" "$target" --toolchain "cross/$system/toolchain.cmake" "-DWARPLENS_CROSS_FOLDER=$cross_folder/$system" \
    "-DWARPLENS_NATIVE_BUILD=$root/build" "$@"
}

# need_for_windows [window]
need_for_windows() {
  need_packages g++-mingw-w64-x86-64-posix llvm lld dpkg-dev debian-archive-keyring
  mkdir -p "$cross_folder/windows"
  cross/windows/sources "$cross_folder/windows" "$@"
}

need_for_windows_window() {
  need_packages "${build_packages[@]}" fontconfig
  need_for_windows window
  cross/windows/qt "$cross_folder/windows"
}

# need_for_arm64 PACKAGE...
need_for_arm64() {
  need_packages g++-aarch64-linux-gnu debian-archive-keyring
  mkdir -p "$cross_folder/arm64"
  cross/arm64/libraries "$cross_folder/arm64" "$@"
}

# Unoptimized, since it only has to show that they compile and that the worker links.
cross() {
  local options=(-DWARPLENS_WINDOW=OFF -DCMAKE_BUILD_TYPE=None)
  need_for_windows
  cross_build windows build-windows-worker all "${options[@]}"
  need_for_arm64 "${worker_libraries[@]}"
  cross_build arm64 build-arm64-worker all "${options[@]}"
}

package_windows() {
  need_packages nsis zip
  need_for_windows_window
  cross_build windows build-windows warplens
  local version folder
  version=$(build/bin/warplens --version | cut -d' ' -f2)
  folder=build-windows/portable/warplens-$version-windows
  packaging/windows/gather build-windows "$cross_folder/windows" "$folder"
  mkdir -p build/packages
  packaging/windows/package "$folder" "$version" build/packages
  ls build/packages/*windows*
}

test_windows() {
  need_packages wine wine64
  need_for_windows_window
  need_wheels "$cross_folder/windows/toolkit" --platform win_amd64 --only-binary :all: \
    nvidia-cuda-nvrtc==13.0.88 nvidia-cuda-crt==13.0.88 nvidia-cuda-runtime==13.0.96 nvidia-cuda-cccl==13.0.85
  need_wheels "$cross_folder/windows/cuda-12.0" --platform win_amd64 --only-binary :all: nvidia-cuda-nvcc-cu12==12.0.76
  cross_build windows build-windows warplens-tests
  cross/windows/test build-windows "$cross_folder/windows" "$@"
}

test_arm64() {
  need_packages qemu-user
  need_for_arm64 "${worker_libraries[@]}" "${window_libraries[@]}"
  cross_build arm64 build-arm64 warplens-tests "-DWARPLENS_TEST_FOLDERS=emulator;checks"
  cross/arm64/test build-arm64 "$cross_folder/arm64" build "$@"
}
