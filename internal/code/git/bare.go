package git

// Bare is the bare repository at an absolute path. Unlike Open it looks for nothing, so a folder
// that is damaged is never mistaken for a part of a repository around it.
func Bare(dir string) *Repo { return &Repo{gitDir: dir} }
