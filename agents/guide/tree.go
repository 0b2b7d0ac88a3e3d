package guide

import (
	"path"
	"strings"
)

// maxLinks ends a loop of symbolic links.
const maxLinks = 16

// Tree is the files of one commit.
type Tree struct {
	// Files is keyed by path.
	Files map[string]File
	// Start is the folder where the agent starts. It is empty, or ends in a slash.
	Start string
	// Read returns the content of a git object.
	Read func(object string) (string, error)
	// Size returns the length of a git object. Listing every file's would cost more than all else.
	Size func(object string) (int, error)
}

// File is a regular file or a symbolic link.
type File struct {
	Object string
	Link   bool
}

// resolve follows the links in a path. One that leaves the Tree, or loops, ends at a path that the Tree lacks.
func (t Tree) resolve(name string) (string, error) {
	done, rest := "", name
	for links := 0; rest != ""; {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		file := t.Files[path.Join(done, part)]
		if !file.Link {
			done = path.Join(done, part)
			continue
		}
		size, err := t.Size(file.Object)
		if links++; err != nil || links > maxLinks || size > 4096 {
			return "", err
		}
		target, err := t.Read(file.Object)
		if err != nil || path.IsAbs(target) {
			return "", err
		}
		rest = target + "/" + rest
	}
	return done, nil
}

// beneath lists what a link to a folder has, by paths that lead through the link.
func (t Tree) beneath(link string) ([]string, error) {
	dir, err := t.resolve(link)
	if dir == "" {
		return nil, err
	}
	var names []string
	for name := range t.Files {
		if rest, ok := strings.CutPrefix(name, dir+"/"); ok {
			names = append(names, link+"/"+rest)
		}
	}
	return names, nil
}
