package lsp

import (
	"cmp"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"
)

// uriOf prefers the editor's own spelling, as there are several ways to escape a path, and links.
func (s *server) uriOf(path string) protocol.DocumentUri {
	file := realPath(path)
	for _, uri := range slices.Sorted(maps.Keys(s.documents)) {
		if s.documents[uri].file == file {
			return uri
		}
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// pathOf returns a URI that names no file as it is, so that it matches no finding.
func pathOf(uri protocol.DocumentUri) string {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" {
		return uri
	}
	if drive := filepath.VolumeName(strings.TrimPrefix(u.Path, "/")); drive != "" {
		return filepath.Clean(strings.ToUpper(drive) + u.Path[1+len(drive):])
	}
	return filepath.Clean(u.Path)
}

// realPath is the one name of a file that the folder and the editor may reach by different links.
func realPath(path string) string {
	resolved, _ := filepath.EvalSymlinks(path) // a file that is gone keeps its name
	return cmp.Or(resolved, path)
}
