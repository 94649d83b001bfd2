#include <fmt/format.h>
#include <matio.h>

#include <algorithm>
#include <map>

#include "io/table/layout.h"
#include "io/table/sources.h"
#include "vestib/core/text.h"

namespace vestib {
namespace {

using Variable = std::unique_ptr<matvar_t, void (*)(matvar_t*)>;

// matio reports damage through its log, and may still return a variable.
thread_local bool matio_complained = false;

bool is_matrix(const matvar_t* variable) {
  return variable != nullptr && variable->rank == 2 && variable->isComplex == 0 &&
         variable->class_type >= MAT_C_DOUBLE && variable->class_type <= MAT_C_UINT64 &&
         (variable->dims[0] > 1 || variable->dims[1] > 1) && variable->dims[0] > 0 && variable->dims[1] > 0;
}

bool is_vector(const matvar_t& matrix) { return matrix.dims[0] == 1 || matrix.dims[1] == 1; }
std::size_t rows_of(const matvar_t& matrix) {
  return is_vector(matrix) ? matrix.dims[0] * matrix.dims[1] : matrix.dims[0];
}

std::size_t elements_of(const matvar_t& variable) {
  std::size_t count = 1;
  for (int i = 0; i < variable.rank; ++i) count *= variable.dims[i];
  return count;
}

template <class Stored>
std::vector<double> column_as(const matvar_t& matrix, std::size_t column) {
  const Stored* first = static_cast<const Stored*>(matrix.data) + column * rows_of(matrix);
  return {first, first + rows_of(matrix)};
}

std::vector<double> column_of(const matvar_t& matrix, std::size_t column) {
  switch (matrix.class_type) {
    case MAT_C_SINGLE:
      return column_as<float>(matrix, column);
    case MAT_C_INT8:
      return column_as<std::int8_t>(matrix, column);
    case MAT_C_UINT8:
      return column_as<std::uint8_t>(matrix, column);
    case MAT_C_INT16:
      return column_as<std::int16_t>(matrix, column);
    case MAT_C_UINT16:
      return column_as<std::uint16_t>(matrix, column);
    case MAT_C_INT32:
      return column_as<std::int32_t>(matrix, column);
    case MAT_C_UINT32:
      return column_as<std::uint32_t>(matrix, column);
    case MAT_C_INT64:
      return column_as<std::int64_t>(matrix, column);
    case MAT_C_UINT64:
      return column_as<std::uint64_t>(matrix, column);
    default:
      return column_as<double>(matrix, column);
  }
}

struct Field {
  std::string name;
  matvar_t* variable;
};

/// Something in the file that can be read as a table: a lone matrix, or named arrays of one length.
struct Candidate {
  std::string path;
  std::vector<Field> fields;
};

/// The arrays of the length that most of the numbers share; the rest are settings such as a sample rate.
std::vector<Field> arrays_of_one_length(std::vector<Field> fields) {
  std::erase_if(fields, [](const Field& field) { return !is_matrix(field.variable); });
  std::map<std::size_t, std::size_t> numbers_by_length;
  for (const Field& field : fields)
    numbers_by_length[rows_of(*field.variable)] += elements_of(*field.variable);
  const auto most =
      std::ranges::max_element(numbers_by_length, {}, [](const auto& entry) { return entry.second; });
  std::erase_if(fields, [&](const Field& field) { return rows_of(*field.variable) != most->first; });
  return fields;
}

void collect(const std::string& path, matvar_t* variable, std::vector<Candidate>& found) {
  if (variable == nullptr || std::ranges::count(path, '.') + std::ranges::count(path, '{') > 8) return;
  if (is_matrix(variable) && !is_vector(*variable)) found.push_back({path, {{"", variable}}});
  if (variable->data == nullptr) return;
  const std::size_t elements = elements_of(*variable);
  for (std::size_t i = 0; variable->class_type == MAT_C_CELL && i < elements; ++i) {
    collect(fmt::format("{}{{{}}}", path, i + 1), Mat_VarGetCell(variable, static_cast<int>(i)), found);
  }
  for (std::size_t i = 0; variable->class_type == MAT_C_STRUCT && i < elements; ++i) {
    const std::string element = elements == 1 ? path : fmt::format("{}({})", path, i + 1);
    std::vector<Field> fields;
    for (unsigned f = 0; f < Mat_VarGetNumberOfFields(variable); ++f) {
      fields.push_back(
          {Mat_VarGetStructFieldnames(variable)[f], Mat_VarGetStructFieldByIndex(variable, f, i)});
    }
    const std::vector<Field> columns = arrays_of_one_length(fields);
    if (columns.size() > 1) found.push_back({element, columns});
    for (const Field& field : fields) {
      if (columns.size() <= 1 || !is_matrix(field.variable))
        collect(element + "." + field.name, field.variable, found);
    }
  }
}

Table to_table(const Candidate& candidate, const std::string& file) {
  Table table;
  for (const Field& field : candidate.fields) {
    const matvar_t& matrix = *field.variable;
    const std::size_t width = is_vector(matrix) ? 1 : matrix.dims[1];
    if (width > kMostColumns) {
      throw InputError({file}, fmt::format("{} has {} columns; each sample must be a row, so transpose it",
                                           candidate.path, width));
    }
    if (matrix.data == nullptr ||
        matrix.nbytes / Mat_SizeOfClass(matrix.class_type) / width < rows_of(matrix)) {
      throw InputError({file}, "the .mat file is damaged; save it again");
    }
    for (std::size_t column = 0; column < width; ++column) {
      // The axis goes first, so that a unit stays at the end of the name: gyro_deg_s gives x_gyro_deg_s.
      const std::string part = width == 3 ? std::string(1, "xyz"[column]) : std::to_string(column + 1);
      table.add(width == 1 || field.name.empty() ? field.name : part + "_" + field.name,
                column_of(matrix, column));
    }
  }
  return table;
}

}  // namespace

Table read_mat(const FileBytes& file, const std::optional<std::string>& variable) {
  if (file.path() == "-") throw InputError({file.name()}, "a .mat file cannot be piped; give its path");
  Mat_LogInitFunc("vestib",
                  [](int level, char* /*message*/) { matio_complained |= level <= MATIO_LOG_LEVEL_WARNING; });
  matio_complained = false;
  const std::unique_ptr<mat_t, int (*)(mat_t*)> mat(Mat_Open(file.path().c_str(), MAT_ACC_RDONLY), Mat_Close);
  if (!mat) throw InputError({file.name()}, "this is not a .mat file, or it is damaged");

  double declared_bytes = 0.0;
  while (const Variable next{Mat_VarReadNextInfo(mat.get()), Mat_VarFree}) {
    declared_bytes += static_cast<double>(std::max(Mat_VarGetSize(next.get()), elements_of(*next)));
    if (declared_bytes > kLargestUnpackedBytes)
      throw InputError({file.name()}, "a .mat file may unpack to 1 GiB; save it as CSV");
  }
  Mat_Rewind(mat.get());

  std::vector<Variable> variables;
  std::vector<Field> loose;
  std::vector<Candidate> found;
  while (Variable next{Mat_VarReadNext(mat.get()), Mat_VarFree}) {
    if (next->name == nullptr || *next->name == '\0') continue;  // MATLAB's own store of objects
    loose.push_back({next->name, next.get()});
    collect(next->name, next.get(), found);
    variables.push_back(std::move(next));
  }
  if (matio_complained)
    throw InputError({file.name()}, "the .mat file is damaged or cut short; save it again");

  // Variables saved side by side are a table too.
  loose = arrays_of_one_length(loose);
  const auto is_loose_vector = [](const Field& field) { return is_vector(*field.variable); };
  if (!variable && loose.size() > 1 && std::ranges::any_of(loose, is_loose_vector))
    return to_table({"", loose}, file.name());
  std::vector<std::string> names(found.size());
  std::ranges::transform(found, names.begin(), &Candidate::path);
  if (names.empty()) {
    throw InputError({file.name()},
                     "it holds no numeric matrix and no struct of vectors; for a MATLAB table, "
                     "save table2struct(t, 'ToScalar', true)");
  }
  return to_table(found[choose_part(names, variable, "variable", file.name())], file.name());
}

}  // namespace vestib
