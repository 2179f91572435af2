#include "coordinator/store/manifest.h"

#include <fnmatch.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "src/core/error.h"

namespace rankcover {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kFormatName = "rankcover index";
constexpr std::uintmax_t kMostManifestBytes = std::uintmax_t{64} << 20;

std::string in_hex(std::uint64_t checksum) { return fmt::format("{:016x}", checksum); }

// The last entry covers every byte before it.
std::string closing_of(std::string_view body) {
  return fmt::format(",\n  \"checksum\": \"{}\"\n}}\n", in_hex(checksum_of(std::as_bytes(std::span(body)))));
}

Json json_of(const FileSeal& file) {
  return {{"file", file.name},
          {"bytes", file.bytes},
          {"sections", file.sections},
          {"checksum", in_hex(file.checksum)}};
}

FileSeal seal_from(const Json& json) {
  FileSeal file{json.at("file"), json.at("bytes"), json.at("sections"),
                std::stoull(json.at("checksum").get<std::string>(), nullptr, 16)};
  if (!is_index_file_name(file.name)) throw std::invalid_argument("it names a foreign file");
  return file;
}

Json json_of(const ShardEntry& shard) {
  Json json{{"rows", shard.rows},
            {"first_id", shard.first_id},
            {"last_id", shard.last_id},
            {"index", shard.index},
            {"kernels", shard.kernels}};
  if (shard.scale != 0) json.update({{"longest", shard.longest}, {"scale", shard.scale}});
  json.update(json_of(shard.file));
  return json;
}

ShardEntry shard_from(const Json& json) {
  return {seal_from(json),  json.at("rows"),    json.at("first_id"),        json.at("last_id"),
          json.at("index"), json.at("kernels"), json.value("longest", 0.0), json.value("scale", 0.0)};
}

Kind kind_named(const std::string& name) {
  for (const Kind kind :
       {Kind::kBytes, Kind::kFloats, Kind::kDoubles, Kind::kBits, Kind::kSparse, Kind::kText}) {
    if (name_of(kind) == name) return kind;
  }
  throw std::invalid_argument("its type is unknown");
}

Manifest manifest_from(const Json& json) {
  Manifest manifest;
  SearchRequest& search = manifest.schema.search;
  search.metric = {Spec(json.at("metric").get<std::string>()), json.at("weights"), json.at("box"),
                   json.at("packed")};
  search.tfidf = json.at("tfidf");
  search.index = Spec(json.at("index").get<std::string>());
  search.seed = json.at("seed");
  if (json.contains("recall")) search.recall = json["recall"].get<double>();
  if (json.contains("k")) search.k = json["k"].get<std::uint64_t>();
  manifest.schema.kind = kind_named(json.at("type"));
  manifest.schema.columns = json.at("columns");
  manifest.schema.selected_columns = json.at("selected_columns");
  manifest.next_id = json.at("next_id");
  manifest.planned_rows = json.at("planned_rows");
  if (json.contains("shared")) manifest.shared = seal_from(json["shared"]);
  for (const Json& shard : json.at("shards")) manifest.shards.push_back(shard_from(shard));
  if (manifest.shards.empty() || manifest.rows() != json.at("rows"))
    throw std::invalid_argument("its shards do not add up to its rows");
  return manifest;
}

}  // namespace

std::uint64_t Manifest::rows() const {
  std::uint64_t total = 0;
  for (const ShardEntry& shard : shards) total += shard.rows;
  return total;
}

std::vector<FileSeal> Manifest::files() const {
  std::vector<FileSeal> all(shards.size());
  std::ranges::transform(shards, all.begin(), &ShardEntry::file);
  if (shared) all.push_back(*shared);
  return all;
}

std::string manifest_text(const Manifest& manifest) {
  const Schema& schema = manifest.schema;
  const SearchRequest& search = schema.search;
  Json json{{"format", kFormatName},
            {"version", kIndexFormatVersion},
            {"metric", search.metric.spec.text()},
            {"weights", search.metric.weights},
            {"box", search.metric.box},
            {"packed", search.metric.packed},
            {"tfidf", search.tfidf},
            {"index", search.index.text()},
            {"seed", search.seed},
            {"type", name_of(schema.kind)},
            {"columns", schema.columns},
            {"selected_columns", schema.selected_columns},
            {"rows", manifest.rows()},
            {"next_id", manifest.next_id},
            {"planned_rows", manifest.planned_rows}};
  if (search.recall) json["recall"] = *search.recall;
  if (search.k) json["k"] = *search.k;
  if (manifest.shared) json["shared"] = json_of(*manifest.shared);
  for (const ShardEntry& shard : manifest.shards) json["shards"].push_back(json_of(shard));
  std::string body = json.dump(2, ' ', false, Json::error_handler_t::replace);
  body.resize(body.rfind('\n'));
  return body + closing_of(body);
}

Manifest parse_manifest(const std::string& text, const std::filesystem::path& folder) {
  const std::string file = (folder / kManifestName).string();
  const auto damaged = [&](std::string_view fault) {
    return InputError("the index is damaged: {} {}; restore it or build it again", file, fault);
  };
  // Deep nesting is dropped as it is met, since copying it would overflow the stack.
  const Json json = Json::parse(
      text, [](int depth, Json::parse_event_t, const Json&) { return depth < 8; }, false);
  if (!json.is_object()) throw damaged("is truncated or altered: it is not JSON");
  if (!json.contains("format") || json["format"] != kFormatName)
    throw InputError("{} is not an index: {} is of another format, or altered", folder.string(), file);
  if (json.contains("version") && json["version"].is_number() && json["version"] > kIndexFormatVersion) {
    throw InputError("{} has format version {}, newer than this program's {}; use a newer rankcover",
                     folder.string(), json["version"].dump(), kIndexFormatVersion);
  }
  const std::size_t body = text.size() - std::min(text.size(), closing_of("").size());
  if (text.substr(body) != closing_of(std::string_view(text).substr(0, body)))
    throw damaged("was altered: its checksum is wrong");
  try {
    return manifest_from(json);
  } catch (const std::exception& fault) {
    throw damaged(fmt::format("makes no sense ({})", fault.what()));
  }
}

std::string read_manifest_text(const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / kManifestName;
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error == std::errc::not_a_directory)
    throw InputError("{} is not an index: it is a file; make one with rankcover build", folder.string());
  if (error == std::errc::no_such_file_or_directory) {
    throw InputError(
        "{} is not an index: {}", folder.string(),
        std::filesystem::exists(folder, error) ? "it has no manifest.json" : "there is no such folder");
  }
  if (error) throw InputError("cannot read {}: {}", path.string(), error.message());
  if (size > kMostManifestBytes)
    throw InputError("{} is not an index: its manifest is above the limit of 64 MiB", folder.string());
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError("cannot read {}: {}", path.string(), std::generic_category().message(errno));
  return {std::istreambuf_iterator<char>(file), {}};
}

bool looks_like_manifest(std::string_view text) {
  return text.starts_with(fmt::format("{{\n  \"format\": \"{}\",", kFormatName));
}

std::string shard_file_name(std::size_t shard, const std::string& token) {
  return fmt::format("shard-{:04}.{}.cereal", shard, token);
}

std::string shared_file_name(const std::string& token) { return fmt::format("shared.{}.cereal", token); }

bool is_index_file_name(const std::string& name) {
  const auto matches = [&](const char* pattern) {
    return ::fnmatch(pattern, name.c_str(), FNM_PATHNAME) == 0;
  };
  return matches("shard-[0-9][0-9][0-9][0-9]*.????????????????.cereal") ||
         matches("shared.????????????????.cereal");
}

}  // namespace rankcover
