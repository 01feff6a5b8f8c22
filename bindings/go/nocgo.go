//go:build !cgo

package placement

// Without cgo, the package's other files do not compile. This makes the first error say why.
import _ "placement needs cgo: set CGO_ENABLED=1 and install a C compiler"
