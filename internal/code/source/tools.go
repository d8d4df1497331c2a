package source

// IsToolFolder reports whether a top-level folder usually holds what helps to build or operate a system, and is no part of it.
func IsToolFolder(name string) bool {
	return among(name, "tools tool contrib hack scripts script extras devtools dev xtask stress")
}
