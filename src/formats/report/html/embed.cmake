# Assembles web/ into one page, and writes it to OUTPUT as the two strings of shell.hpp.
cmake_minimum_required(VERSION 3.25)

function(concatenate result)
  set(all "\n")
  foreach(name IN LISTS ARGN)
    file(READ ${CMAKE_CURRENT_LIST_DIR}/web/${name} text)
    string(APPEND all "${text}")
  endforeach()
  set(${result} "${all}" PARENT_SCOPE)
endfunction()

# A Content-Security-Policy wants its SHA-256 in base64: two digits for three of hex.
function(policy_hash result text)
  set(alphabet ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
  string(SHA256 hex "${text}")
  string(REGEX MATCHALL "..." groups "${hex}00")
  foreach(group IN LISTS groups)
    foreach(part "/ 64" "% 64")
      math(EXPR index "0x${group} ${part}")
      string(SUBSTRING ${alphabet} ${index} 1 digit)
      string(APPEND digits ${digit})
    endforeach()
  endforeach()
  string(SUBSTRING ${digits} 0 43 digits)
  set(${result} "sha256-${digits}=" PARENT_SCOPE)
endfunction()

concatenate(style page.css table.css charts.css)

# The modules become one, each after those that it imports, so their top-level names must differ.
concatenate(script words.js dom.js data.js caveats.js table.js summary.js scenarios.js fleet.js
            flow.js details.js bindings.js evictions.js aftermath.js notices.js plan.js main.js)
string(REGEX REPLACE "\nimport {[^}]*} from \"[^\"]*\";" "" script "${script}")

policy_hash(style_hash "${style}")
policy_hash(script_hash "${script}")
set(data [[)page";
const std::string_view placement::io::kAfterData = R"page(]])
file(READ ${CMAKE_CURRENT_LIST_DIR}/web/page.html page)
string(CONFIGURE "${page}" page @ONLY)
file(WRITE ${OUTPUT} "#include \"src/formats/report/html/shell.hpp\"
const std::string_view placement::io::kBeforeData = R\"page(${page})page\";\n")
