# Shows Doxygen a header's plain comments as documentation, so that the headers need no markup.

# Doxygen would read these as commands or as HTML.
function escaped(text) {
  gsub(/[\\@<>&#%$]/, "\\\\&", text)
  return text
}

/^ *#|^}  \/\/ namespace|NOLINT|IWYU/ { sub(/ *\/\/.*/, ""); print; next }

# A comment that a blank line follows is about the file or a section, not the next declaration.
/^ *\/\// {
  text = $0
  sub(/^ *\/\//, "", text)
  held[++count] = text ~ /^   / ? "  " text : text ~ /`/ ? text : escaped(text)
  next
}
count > 0 {
  for (i = 1; i <= count; i++) print (/^$/ ? "//" : "///") held[i]
  count = 0
}

# After code, a comment is about what its line declares.
match($0, /[;,{]  +\/\/ /) {
  text = substr($0, RSTART + RLENGTH)
  print substr($0, 1, RSTART) " ///< " (text ~ /`/ ? text : escaped(text))
  next
}

# The C header has block comments.
{ if (!sub(/; +\/\* /, "; /**< ")) sub(/^ *\/\* /, "/** "); print }
