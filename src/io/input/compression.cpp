#include "src/io/input/compression.h"

#include <zstd.h>

#include <array>
#include <boost/iostreams/concepts.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filter/lzma.hpp>
#include <boost/iostreams/filtering_streambuf.hpp>
#include <utility>
#include <vector>

#include "src/core/error.h"
#include "src/io/file_name.h"

namespace rankcover {
namespace {

constexpr std::streamsize kBufferBytes = 1 << 16;

[[noreturn]] void refuse_damaged(const std::string& name) {
  throw InputError("cannot decompress {}: it is cut short, damaged, or not compressed as its name says",
                   name);
}

struct StreamDevice : boost::iostreams::source {
  Stream raw;

  std::streamsize read(char* out, std::streamsize size) const {
    const std::size_t count = raw({out, static_cast<std::size_t>(size)});
    return count == 0 ? -1 : static_cast<std::streamsize>(count);
  }
};

template <class Filter>
Stream filtered(const std::string& name, const Filter& filter, Stream raw) {
  auto chain = std::make_shared<boost::iostreams::filtering_istreambuf>();
  chain->push(filter, kBufferBytes);
  chain->push(StreamDevice{{}, std::move(raw)}, kBufferBytes);
  return [name, chain](std::span<char> out) {
    try {
      return static_cast<std::size_t>(chain->sgetn(out.data(), std::ssize(out)));
    } catch (const std::ios_base::failure&) {
      refuse_damaged(name);
    }
  };
}

Stream from_gzip(const std::string& name, Stream raw) {
  return filtered(
      name, boost::iostreams::gzip_decompressor(boost::iostreams::gzip::default_window_bits, kBufferBytes),
      std::move(raw));
}

Stream from_xz(const std::string& name, Stream raw) {
  return filtered(name, boost::iostreams::lzma_decompressor(kBufferBytes), std::move(raw));
}

// Boost's zstd filter takes a cut file for a whole one, so this format goes to libzstd.
Stream from_zstd(const std::string& name, Stream raw) {
  return [name, raw = std::move(raw), context = std::shared_ptr<ZSTD_DCtx>(ZSTD_createDCtx(), ZSTD_freeDCtx),
          packed = std::vector<char>(kBufferBytes), input = ZSTD_inBuffer{},
          frame_open = true](std::span<char> out) mutable {
    ZSTD_outBuffer output{out.data(), out.size(), 0};
    while (output.pos == 0) {
      if (input.pos == input.size) input = {packed.data(), raw(packed), 0};
      if (input.size == 0 && !frame_open) break;
      const std::size_t result = ZSTD_decompressStream(context.get(), &output, &input);
      if (ZSTD_isError(result) != 0 || (input.size == 0 && output.pos == 0)) refuse_damaged(name);
      frame_open = result != 0;
    }
    return output.pos;
  };
}

struct Codec {
  std::string_view extension;
  Stream (*open)(const std::string& name, Stream raw);
};

constexpr std::array kCodecs{Codec{".gz", from_gzip}, Codec{".xz", from_xz}, Codec{".zst", from_zstd}};

}  // namespace

std::string_view without_compression(std::string_view name) {
  for (const Codec& codec : kCodecs) {
    if (has_extension(name, codec.extension)) return name.substr(0, name.size() - codec.extension.size());
  }
  return name;
}

Stream decompressed(const std::string& name, Stream raw) {
  for (const Codec& codec : kCodecs) {
    if (has_extension(name, codec.extension)) return codec.open(name, std::move(raw));
  }
  return raw;
}

}  // namespace rankcover
