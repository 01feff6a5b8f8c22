# Writes the definition of documents.hpp to OUTPUT, from VERSION and the files in the folder SCHEMAS.
cmake_minimum_required(VERSION 3.25)

set(entries "Document{\"/version\", R\"json({\"version\":\"${VERSION}\"}\n)json\"},\n")
file(GLOB names RELATIVE ${SCHEMAS} ${SCHEMAS}/*.json)
foreach(name IN LISTS names)
  file(READ ${SCHEMAS}/${name} text)
  string(APPEND entries "Document{\"/${name}\", R\"json(${text})json\"},\n")
endforeach()

file(WRITE ${OUTPUT} "#include <array>
#include \"src/frontends/service/documents.hpp\"
std::span<const placement::service::Document> placement::service::Documents() {
  static const std::array kAll = {${entries}};
  return kAll;
}\n")
