//go:build !cgo

package placement

// Without cgo, this is the package's only file, and the compiler's one error says what to do.
const _ = this_package_needs_cgo__set_CGO_ENABLED_to_1_and_install_a_C_compiler
