package skill_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pilotfish/agents/skill"
	"pilotfish/runner/protocol"
)

type tree map[string]string

// read makes a link of "-> target", and a program of a file that starts with "#!".
func (files tree) read(t *testing.T) ([]protocol.Skill, error) {
	dir := filepath.Join(t.TempDir(), "skills")
	for name, text := range files {
		path, mode := filepath.Join(dir, name), os.FileMode(0o600)
		if strings.HasPrefix(text, "#!") {
			mode = 0o700
		}
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if target, link := strings.CutPrefix(text, "-> "); err == nil && link {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(text), mode)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return skill.ReadDir(dir)
}

func TestReadDir(t *testing.T) {
	const clean = "---\nname: release\ndescription: Cut one.\n---\nname: body\n---\n"
	got, err := tree{
		"README.md": "loose", ".hidden/b/SKILL.md": "Plain.", "b": "-> .hidden/b",
		"a/SKILL.md": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), "a/.git/config": "left out",
		"a/bin/run": "#!/bin/sh\n", "a/data": "x\r\n", "a/same": "-> data",
	}.read(t)
	want := []protocol.Skill{
		{Name: "release", Files: map[string]protocol.SkillFile{
			"SKILL.md": {Content: []byte(clean)}, "bin/run": {Content: []byte("#!/bin/sh\n"), Executable: true},
			"data": {Content: []byte("x\r\n")}, "same": {Content: []byte("x\r\n")},
		}},
		{Name: "b", Files: map[string]protocol.SkillFile{"SKILL.md": {Content: []byte("Plain.")}}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestRefusals(t *testing.T) {
	many := tree{}
	for i := range skill.MaxEntries + 1 {
		many[fmt.Sprint("a/", i)] = ""
	}
	for want, files := range map[string]tree{
		"is one Skill":               {"SKILL.md": ""},
		"no file is named SKILL.md":  {"a/notes.md": ""},
		`the name "../b" is not`:     {"a/SKILL.md": "---\nname: ../b\n---\n"},
		`the name "my skill" is not`: {"my skill/SKILL.md": ""},
		"not valid YAML":             {"a/SKILL.md": "---\ndescription: Use when: asked\n---\n"},
		"a and b are both named":     {"a/SKILL.md": "", "b/SKILL.md": "---\nname: A\n---"},
		"the link key is":            {"a/SKILL.md": "", "a/key": "-> ../loose", "loose": ""},
		"the link a is":              {"a": "-> ../outside", "../outside/SKILL.md": ""},
		"the link loop/":             {"a/SKILL.md": "", "a/loop": "-> ."},
		"more than 10 MB":            {"a/SKILL.md": "x", "b/SKILL.md": strings.Repeat("x", skill.MaxBytes)},
		"more than 2000 files":       many,
	} {
		if _, err := files.read(t); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
