#pragma once

// Fashion-MNIST (Xiao, Rasul and Vollgraf, 2017), from the four files of Debian's dataset-fashion-mnist.

#include <zlib.h>

#include <perceptron/perceptron.hpp>
#include <string>

namespace fashion {

inline constexpr const char* usual_folder = "/usr/share/datasets/fashion-mnist";

template <perceptron::Real Scalar>
struct Images {
  perceptron::Matrix<Scalar, Eigen::RowMajor> pixels;  ///< one image a row, divided by 255
  Eigen::VectorXi labels;
};

/// The bytes of an IDX file after its header.
inline perceptron::Vector<std::uint8_t> read_idx(const std::string& path, Eigen::Index header, Eigen::Index count) {
  perceptron::Vector<std::uint8_t> bytes(header + count);
  gzFile file = gzopen(path.c_str(), "rb");
  const int read = file == nullptr ? 0 : gzread(file, bytes.data(), static_cast<unsigned>(bytes.size()));
  gzclose(file);
  if (read != bytes.size()) {
    throw perceptron::Error("cannot read " + path + "; it is in Debian's dataset-fashion-mnist");
  }
  return bytes.tail(count);
}

/// `part` is "train" or "t10k".
template <perceptron::Real Scalar>
Images<Scalar> read(const std::string& folder, const std::string& part) {
  const Eigen::Index rows = part == "train" ? 60000 : 10000;
  const auto pixels = read_idx(folder + "/" + part + "-images-idx3-ubyte.gz", 16, rows * 784);
  return {Eigen::Map<const perceptron::Matrix<std::uint8_t, Eigen::RowMajor>>(pixels.data(), rows, 784).cast<Scalar>() /
              Scalar{255},
          read_idx(folder + "/" + part + "-labels-idx1-ubyte.gz", 8, rows).cast<int>()};
}

}  // namespace fashion
