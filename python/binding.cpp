// rankcover._core: the C++ library, on arrays that the package has put in order.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "rankcover/rankcover.h"

namespace nb = nanobind;

namespace rankcover {
namespace {

using Matrix = nb::ndarray<nb::ro, nb::ndim<2>, nb::device::cpu>;
using Vector = nb::ndarray<nb::ro, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Ids = nb::ndarray<const std::int64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Csr = std::tuple<Vector, Vector, Vector, std::size_t>;
using Input = std::variant<Matrix, Csr, std::vector<std::string>>;

Element element_of(nb::dlpack::dtype type) {
  const auto is = [&](nb::dlpack::dtype_code code) { return type.code == static_cast<std::uint8_t>(code); };
  const std::size_t bytes = type.bits / 8;
  if (is(nb::dlpack::dtype_code::Float)) return {'f', bytes};
  if (is(nb::dlpack::dtype_code::Int)) return {'i', bytes};
  if (is(nb::dlpack::dtype_code::UInt) || is(nb::dlpack::dtype_code::Bool)) return {'u', bytes};
  throw BadInput("the values must be real numbers");
}

Rows view_of(const Matrix& matrix) {
  const auto bytes = static_cast<std::ptrdiff_t>(matrix.itemsize());
  return DenseRows{matrix.data(),   element_of(matrix.dtype()), matrix.shape(0),
                   matrix.shape(1), matrix.stride(0) * bytes,   matrix.stride(1) * bytes};
}

Rows view_of(const Csr& matrix) {
  const auto numbers_in = [](const Vector& vector) {
    Numbers numbers;
    numbers.first = vector.data();
    numbers.count = vector.size();
    numbers.element = element_of(vector.dtype());
    return numbers;
  };
  const auto& [offsets, indices, values, columns] = matrix;
  return SparseRows{numbers_in(offsets), numbers_in(indices), numbers_in(values), columns};
}

Rows view_of(const std::vector<std::string>& texts) { return strings(texts); }

Rows rows_of(const Input& input) {
  return std::visit([](const auto& some) { return view_of(some); }, input);
}

void check_signals() {
  const nb::gil_scoped_acquire lock;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

// Runs a search without the interpreter's lock. The arrays take over its memory, which nothing else shares.
template <class Search>
nb::tuple lists_from(const Search& search) {
  std::unique_ptr<Neighbors> found;
  {
    const nb::gil_scoped_release unlock;
    found = std::make_unique<Neighbors>(search());
  }
  const Neighbors& lists = *found;
  const nb::capsule owner(found.release(), [](void* held) noexcept { delete static_cast<Neighbors*>(held); });
  const auto array = [&]<class T>(std::span<const T> values) {
    return nb::ndarray<nb::numpy, T>(const_cast<T*>(values.data()), {values.size()}, owner);
  };
  return nb::make_tuple(array(lists.ids()), array(lists.distances()), array(lists.offsets()));
}

Options make_options(std::string metric, std::vector<double> weights, std::vector<double> box, bool packed,
                     bool tfidf, std::string index, std::optional<double> recall, double epsilon,
                     std::uint64_t seed, bool include_self, std::size_t threads) {
  return {std::move(metric),
          std::move(weights),
          std::move(box),
          packed,
          tfidf,
          std::nullopt,
          std::move(index),
          recall,
          epsilon,
          seed,
          include_self,
          threads,
          check_signals};
}

void bind_graphs(nb::module_& module) {
  module.def("graph", [](const Input& data, std::size_t k, const Options& options) {
    return lists_from([&] { return graph(rows_of(data), k, options); });
  });
  module.def("radius_graph", [](const Input& data, double radius, const Options& options) {
    return lists_from([&] { return radius_graph(rows_of(data), radius, options); });
  });
}

void bind_index(nb::module_& module) {
  const nb::call_guard<nb::gil_scoped_release> unlocked;
  using Optional = std::optional<double>;
  module.def(
      "build", [](const Input& data, const Options& options) { return SearchIndex(rows_of(data), options); },
      unlocked);
  module.def(
      "load",
      [](const std::filesystem::path& folder, std::size_t threads) {
        return SearchIndex::load(folder, {.threads = threads, .poll = check_signals});
      },
      unlocked);
  nb::class_<SearchIndex>(module, "SearchIndex")
      .def("size", &SearchIndex::size)
      .def("query",
           [](const SearchIndex& index, const Input& queries, std::size_t k, Optional recall,
              Optional epsilon) {
             return lists_from([&] { return index.query(rows_of(queries), k, {recall, epsilon}); });
           })
      .def("query_radius",
           [](const SearchIndex& index, const Input& queries, double radius, Optional recall,
              Optional epsilon) {
             return lists_from([&] {
               return index.query_radius(rows_of(queries), radius, {recall, epsilon});
             });
           })
      .def(
          "add", [](SearchIndex& index, const Input& data) { return index.add(rows_of(data)); }, unlocked)
      .def(
          "remove",
          [](SearchIndex& index, const Ids& ids) {
            index.remove({ids.data(), ids.size()});
          },
          unlocked)
      .def("save", &SearchIndex::save, unlocked);
}

}  // namespace
}  // namespace rankcover

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace rankcover;
  module.attr("version") = RANKCOVER_VERSION;
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const BadInput& error) {
      // A file's name may be in any encoding.
      PyErr_Format(PyExc_ValueError, "%s", error.what());
    }
  });
  const nb::class_<Options> options(module, "Options");
  module.def("options", make_options);
  bind_graphs(module);
  bind_index(module);
}
