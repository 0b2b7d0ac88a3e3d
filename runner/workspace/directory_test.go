package workspace

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pilotfish/app/test/testenv"
	"pilotfish/runner/git"
	"pilotfish/runner/git/gittest"
	"pilotfish/runner/mirror"
	"pilotfish/runner/protocol"
)

// desk is a person's clone, on a branch of their own, with a stash and ignored files. main has moved on since.
type desk struct {
	t        *testing.T
	dir      string
	origin   gittest.Origin
	checkout protocol.Checkout
	on       Computer
}

func newDesk(t *testing.T, mode string) *desk {
	t.Helper()
	t.Parallel()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	d := &desk{t: t, dir: root, origin: gittest.New(t), on: Computer{Roots: []string{root}, Sandbox: mode, Box: newBox(t, mode)}}
	d.origin.Commit(".gitignore", "cache/\n")
	d.origin.Commit("still", "still\n")
	d.person(`git clone -q "$ORIGIN" clone; cd clone; git switch -qc mine; mkdir src empty cache; echo private >src/private
		echo .env >>.gitignore; git add -A; git commit -qm Unpushed; echo stashed >README.md; git stash -q
		echo secret >.env; echo warm >cache/old; chmod 600 README.md`)
	d.origin.Commit("new", "new\n")
	d.dir, d.checkout = filepath.Join(root, "clone"), d.origin.Checkout()
	d.checkout.Directory = d.dir
	return d
}

func (d *desk) person(script string) string {
	d.t.Helper()
	cmd := exec.CommandContext(d.t.Context(), "/bin/sh", "-ec", script)
	cmd.Dir, cmd.Env = d.dir, append(append(git.Environ(), d.origin.Env...), "PATH="+os.Getenv("PATH"), "ORIGIN="+d.origin.Repository().CloneURL)
	out, err := cmd.CombinedOutput()
	if err != nil {
		d.t.Fatalf("%s: %v: %s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// state is every name, mode and byte in the clone, its git directory included, but for the cache.
func (d *desk) state() map[string]string {
	state := map[string]string{}
	d.must(filepath.WalkDir(d.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == "cache" || entry.Name() == "pilotfish.flock" {
			return skip(entry)
		}
		info, err := entry.Info()
		content, _ := os.ReadFile(path)
		state[path] = info.Mode().String() + string(content)
		return err
	}))
	return state
}

func (d *desk) expect(want map[string]string) {
	d.t.Helper()
	got := d.state()
	for _, side := range []map[string]string{got, want} {
		for path := range side {
			if got[path] != want[path] {
				d.t.Fatalf("%s is %.80q, and was %.80q", path, got[path], want[path])
			}
		}
	}
}

func (d *desk) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d *desk) borrow(ctx context.Context) (*Workspace, error) {
	return Borrow(ctx, d.t.TempDir(), mirror.Set{Dir: d.t.TempDir()}, d.checkout, "", d.on)
}

func (d *desk) play(script string) *Workspace {
	d.t.Helper()
	w, err := d.borrow(d.t.Context())
	d.must(err)
	play(d.t, d.on.Box, w, script)
	return w
}

// run is a whole Run, which must leave the clone as it was. It describes the Change, or the error.
func (d *desk) run(script string) string {
	d.t.Helper()
	before := d.state()
	w := d.play(script)
	change, err := w.Change(d.t.Context(), d.on.Box)
	d.must(w.Release(d.t.Context()))
	d.expect(before)
	if err != nil {
		return err.Error()
	}
	return describe(d.origin, change, "main")
}

func (d *desk) contains(got, want string) {
	d.t.Helper()
	if !strings.Contains(got, want) {
		d.t.Fatalf("got %q, want %q", got, want)
	}
}

func (d *desk) refuses(want string) {
	d.t.Helper()
	_, err := d.borrow(d.t.Context())
	if err == nil {
		d.t.Fatal("the directory was taken")
	}
	d.contains(err.Error(), d.checkout.Directory+" is refused")
	d.contains(err.Error(), want)
}

func TestDirectoryComesBack(t *testing.T) {
	for name, test := range map[string]struct{ person, agent, want string }{
		"untouched":       {":", `test -f new; test ! -e src/private; test -f .env; test -z "$(git stash list; git status -s; git branch --list mine)"`, "no Change"},
		"edits":           {":", commitA + "rm still; rmdir empty; mkdir -p x/y; echo b >x/y/b; echo c >README.md", "hubot: Own; " + leftovers + "M README.md A a D still A x/y/b"},
		"no ignore rules": {":", "rm .gitignore", leftovers + "D .gitignore"},
		"hidden leavings": {":", "mkdir src; echo '*' >src/.gitignore; touch src/x; mkfifo pipe; mkdir -p z/.git; chmod 0 z/.git", "no Change"},
		"forced":          {":", "git add -f .env; git commit -qm Own; git rm -q --cached .env; echo a >a", "it adds .env, which git ignores"},
		"line endings":    {"git config core.autocrlf true; git ls-files | xargs rm; git checkout -q .", `printf 'still\r\n' >still`, "no Change"},
		"split index":     {"git update-index --split-index; git switch -q --detach", "echo a >a", leftovers + "A a"},
		"programs in its config": {`printf '#!/bin/sh\ntouch "%s/ran"\n' "$PWD" >.git/run; chmod +x .git/run; mkdir -p .git/hooks; cp .git/run .git/hooks/post-index-change
			for key in core.fsmonitor core.pager diff.external filter.lfs.clean filter.lfs.smudge; do git config $key "$PWD/.git/run"; done`,
			"echo '* filter=lfs' >.gitattributes; touch still", leftovers + "A .gitattributes"},
	} {
		for _, mode := range []string{"none", "bubblewrap"} {
			t.Run(name+"/"+mode, func(t *testing.T) {
				d := newDesk(t, mode)
				d.person(test.person)
				d.contains(d.run(test.agent), test.want)
			})
		}
	}
}

func TestDirectoryKeepsCachesAndTouchesLittle(t *testing.T) {
	d := newDesk(t, "none")
	d.person("touch -t 200101010000 still; git status -s")
	d.run("echo built >cache/new")
	d.contains(d.run("cat cache/old cache/new >a"), "A a")
	d.contains(d.origin.Git("show", protocol.ChangeRef+":a"), "warm\nbuilt")
	if info, err := os.Stat(filepath.Join(d.dir, "still")); err != nil || info.ModTime().Year() != 2001 {
		t.Errorf("an unchanged file was written: %v", err)
	}
}

func TestDirectoryIsRefused(t *testing.T) {
	for script, want := range map[string]string{
		"echo edit >still":                  "uncommitted work: still",
		"echo a >a; git add a":              "uncommitted work: a",
		"touch notes.txt":                   "uncommitted work: notes.txt",
		"touch .git/index.lock":             "git is at work",
		"git init -q src":                   "src/.git",
		"mv .git ../elsewhere":              "no .git folder",
		"git config filter.x.clean cat":     "filter.x.clean",
		"git config include.path ../absent": "absent, which is missing",
		"git remote set-url origin git@example.com:acme/other.git":   "not a clone of acme/app",
		"git fetch -q; git merge -q --no-commit -s ours origin/main": "a merge is in progress",
		"git rebase -q --exec false HEAD^ || :":                      "a rebase is in progress",
		"git update-index --assume-unchanged still; echo x >still":   "overlook edits to still",
		"echo new >>.git/info/exclude; echo mine >new":               "overwrite what git ignores there: new",
	} {
		t.Run(want, func(t *testing.T) {
			d := newDesk(t, "none")
			d.person(script)
			before := d.state()
			d.refuses(want)
			d.expect(before)
		})
	}
	t.Run("by the Computer", func(t *testing.T) {
		d := newDesk(t, "none")
		d.on.Roots = []string{t.TempDir(), d.dir[:len(d.dir)-1]}
		d.checkout.Directory = filepath.Join(d.on.Roots[0], "link")
		d.refuses("no such folder")
		d.must(os.Symlink(d.dir, d.checkout.Directory))
		d.refuses("outside the directories")
		d.on.Sandbox = "container"
		d.refuses("containers")
	})
}

func TestRemotesOfAClone(t *testing.T) {
	for address, want := range map[string]bool{
		"git@example.com:Acme/App.git": true, "ssh://git@example.com:22/acme/app": true, "https://octocat:x@example.com/acme/app/": true,
		"https://example.org/acme/app.git": false, "https://example.com/acme/app-2.git": false,
	} {
		c := clone{settings: []setting{{key: "remote.upstream.url", value: address}}}
		if c.hasRemote("https://example.com/acme/app.git") != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
}

func TestDirectoryServesOneRunAtATime(t *testing.T) {
	d := newDesk(t, "none")
	before, first := d.state(), d.play("echo a >a")
	d.person("! git commit -qam Theirs")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := d.borrow(ctx); err == nil || !strings.Contains(err.Error(), "another Run still has it") {
		t.Fatalf("got %v", err)
	}
	d.must(first.Release(ctx))
	d.expect(before)
	d.contains(d.run(":"), "no Change")
}

func TestDirectoryGuardsWhatGitObeys(t *testing.T) {
	d := newDesk(t, "bubblewrap")
	d.person(`git -C "${ORIGIN#file://}" -c protocol.file.allow=always submodule -q add "$ORIGIN" vendor/lib; git -C "${ORIGIN#file://}" commit -qm Vendor
		git pull -q --no-rebase --no-edit origin main; git -c protocol.file.allow=always submodule -q update --init
		printf '/tools\n/local\n/linked\n' >>.git/info/exclude; touch local; git config include.path ../local; git config core.hooksPath tools/hooks
		mkdir -p tools/hooks; git worktree add -q linked`)
	d.contains(d.run(`git config core.fsmonitor ./run; mkdir .git/hooks; touch .git/hooks/pre-commit; git config --unset core.fsmonitor
		for try in 'mv .git x' 'mv vendor x' 'mv vendor/lib x' 'rm vendor/lib/.git' 'touch vendor/lib/x' 'touch local' \
			'touch tools/hooks/pre-commit' 'mv tools x' 'rm linked/.git'; do if $try; then echo "$try" >&2; exit 1; fi; done
		test -f vendor/lib/still; touch vendor/a; git status; git add -A; git commit -qm Own; rm -rf .git || :`), leftovers+"A vendor/a")
	d.person("echo edit >vendor/lib/still")
	d.refuses("uncommitted work: vendor/lib/still")
}

func TestDirectoryCatchesUp(t *testing.T) {
	d := newDesk(t, "bubblewrap")
	d.checkout.Continues = true
	before, w := d.state(), d.play("echo a >a")
	d.origin.Commit("later", "later\n")
	if rebased, _, err := w.CatchUp(t.Context(), d.on.Box, ""); !rebased {
		t.Fatalf("not rebased: %v", err)
	}
	change, err := w.Change(t.Context(), d.on.Box)
	d.must(err)
	d.origin.Commit(".env", "theirs\n")
	if _, _, err := w.CatchUp(t.Context(), d.on.Box, ""); err == nil || !strings.Contains(err.Error(), "ignores there: .env") {
		t.Fatalf("got %v", err)
	}
	d.must(w.Release(t.Context()))
	d.expect(before)
	d.contains(describe(d.origin, change, "main^"), leftovers+"A a")

	d.origin.Git("reset", "--hard", "HEAD^")
	d.checkout.Unpushed = change
	d.contains(d.run("cp a b"), "A a A b")
}

func TestDirectoryWithLFS(t *testing.T) {
	testenv.Program(t, "git-lfs")
	d := newDesk(t, "bubblewrap")
	d.person("git lfs install --local; git lfs track '*.bin'; echo large >art.bin; git add -A; git commit -qm Art")
	d.contains(d.run("test ! -e art.bin; echo a >a"), leftovers+"A a")
}

func TestDirectoryAfterAKilledRunner(t *testing.T) {
	for name, test := range map[string]struct{ after, refusal string }{
		"only the agent's": {":", ""},
		"edited since":     {"echo mine >a; touch notes", "uncommitted work: a, notes"},
		"taken back":       {"rm .git/index.lock", "uncommitted work: .gitignore"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, "none")
			before, w := d.state(), d.play("echo a >a; echo edit >still; mkdir deep; touch deep/b")
			_, err := w.Commit(t.Context(), d.on.Box)
			d.must(err)
			// This is all that the kernel does for a process that dies.
			w.lent.lock.Release()
			d.person(test.after)
			if test.refusal == "" {
				d.must(d.play("test ! -e a").Release(t.Context()))
				d.expect(before)
				return
			}
			left := d.person("cat a")
			d.refuses(test.refusal)
			d.contains(d.person("cat a .env"), left+"\nsecret")
		})
	}
}
