let freeing = lam finaliser. lam name. lam ident. lam ty.
  (name, {ident = ident, ty = ty, finaliser = finaliser, sources = ["file-ext.c"]})
let entry = freeing ""

let fileExtMap = [
  entry "fileExists" "br_file_exists" "",
  entry "deleteFile" "file_ext_delete" "",
  entry "fileSize" "file_ext_size" "",
  freeing "file_ext_free" "writeOpen" "file_ext_open_to_write" "",
  entry "writeString" "file_ext_write" "void * -> bytes -> void",
  entry "writeFlush" "file_ext_flush" "",
  entry "writeClose" "file_ext_close" "",
  freeing "file_ext_free" "readOpen" "file_ext_open_to_read" "",
  freeing "free" "readLine" "file_ext_read_line" "void * -> (bytes, bool)",
  freeing "free" "readString" "file_ext_read_rest" "void * -> bytes",
  entry "readClose" "file_ext_close" "",
  entry "stdin" "FILE_EXT_STDIN" "",
  entry "stdout" "FILE_EXT_STDOUT" "",
  entry "stderr" "FILE_EXT_STDERR" ""
]
