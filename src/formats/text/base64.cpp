#include "src/formats/text/base64.hpp"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>

namespace placement::io {

std::string DecodeBase64(Value value) {
  namespace iterators = boost::archive::iterators;
  using Bytes =
      iterators::transform_width<iterators::binary_from_base64<std::string::const_iterator>, 8, 6>;
  std::string text = value.String();
  std::erase_if(text, [](char c) { return c == '\n' || c == '\r'; });
  const std::size_t digits = text.find_last_not_of('=') + 1;
  try {
    if (text.size() % 4 == 0 && text.size() - digits <= 2 && text.find('=') >= digits) {
      std::string bytes(Bytes(text.cbegin()), Bytes(text.cend()));
      bytes.resize(digits * 6 / 8);
      return bytes;
    }
  } catch (const iterators::dataflow_exception&) {
    // A character outside the alphabet, which the message below covers too.
  }
  value.Fail("is not base64; encode the PEM text, or name a file instead");
}

std::string EncodeBase64(std::string_view bytes) {
  namespace iterators = boost::archive::iterators;
  using Digits = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  std::string text(Digits(bytes.data()), Digits(bytes.data() + bytes.size()));
  return text.append((3 - bytes.size() % 3) % 3, '=');
}

}  // namespace placement::io
