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
	d := &desk{t: t, dir: root, origin: gittest.New(t), on: Computer{Roots: []string{root}, Trees: t.TempDir(), Sandbox: mode, Box: newBox(t, mode)}}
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

// state is every name, mode and byte in the clone, its git directory included.
func (d *desk) state() map[string]string {
	state := map[string]string{}
	d.must(filepath.WalkDir(d.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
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

// run is a whole Run, which must leave the clone as it was. It describes the Change.
func (d *desk) run(script string) string {
	d.t.Helper()
	before := d.state()
	defer d.expect(before)
	return d.end(d.play(script))
}

func (d *desk) end(w *Workspace) string {
	d.t.Helper()
	defer w.Release()
	change, err := w.Change(d.t.Context(), d.on.Box)
	d.must(err)
	return describe(d.origin, change, "main")
}

func (d *desk) equal(got, want string) {
	d.t.Helper()
	if got != want {
		d.t.Fatalf("got %q, want %q", got, want)
	}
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

func TestAPersonsEditsDuringARunStayTheirs(t *testing.T) {
	for _, mode := range []string{"none", "bubblewrap"} {
		t.Run(mode, func(t *testing.T) {
			d := newDesk(t, mode)
			d.person("echo before >still")
			w := d.play("echo agent >README.md")
			d.person("echo mine >README.md; echo mine >notes; git commit -qm Mine still")
			theirs := d.state()
			d.equal(d.end(w), leftovers+"M README.md")
			d.equal(d.origin.Git("show", protocol.ChangeRef+":README.md"), "agent")
			d.expect(theirs)
		})
	}
}

func TestAnAgentGetsOnlyTheIgnoredFilesThatAreListed(t *testing.T) {
	d := newDesk(t, "bubblewrap")
	d.equal(d.run("test ! -e .env -a ! -e cache -a ! -e src/private -a ! -e '"+d.dir+"/.env'"), "no Change")
	d.checkout.Copy = []string{"cache", ".env", "absent", "README.md"}
	d.person("echo mine >README.md")
	d.equal(d.run("grep secret .env; grep warm cache/old; rm .env cache/old .gitignore; touch cache/new; git add -A"), leftovers+"D .gitignore")
	d.person("echo rotated >.env")
	d.equal(d.run("grep rotated .env; test -e cache/new -a ! -e cache/old"), "no Change")
	d.checkout.Copy = nil
	d.equal(d.run("test ! -e .env"), "no Change")
}

func TestALastingTreeKeepsCachesAndTouchesLittle(t *testing.T) {
	d := newDesk(t, "bubblewrap")
	d.run("mkdir cache; echo built >cache/new; stat -c '%i %y' still >cache/still; pwd >cache/place")
	d.origin.Commit("new", "newer\n")
	d.equal(d.run(`grep built cache/new; grep newer new; stat -c '%i %y' still | cmp - cache/still; pwd | cmp - cache/place`), "no Change")
}

func TestNothingOfAnEarlierRunIsInTheNextChange(t *testing.T) {
	for name, script := range map[string]string{
		"edits":            commitA + "rm still; mkdir -p x/y; echo b >x/y/b; echo HELLO >README.md; chmod +x new; git stash -q; echo c >new",
		"rules that hide":  "echo '*' >lib/.gitignore; touch lib/x; mkdir z; echo y >z/.gitignore; touch z/y; echo '* eol=crlf' >.gitattributes; rm still",
		"repositories":     "git init -q lib; git init -q web; touch web/x; git config core.fsmonitor false",
		"links for places": "rm -r lib .git; ln -s / lib; ln -s / .git",
		"closed folders":   "mkdir z; touch z/x; chmod 0 z lib",
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, "bubblewrap")
			d.must(os.Mkdir(filepath.Join(d.origin.Dir, "lib"), 0o700))
			d.origin.Commit("lib/code", "code\n")
			// A runner that is killed does no more than this.
			d.play(script).Release()
			d.equal(d.run(`test -z "$(git status -s; git stash list)"; test "$(cat still)" = still; touch lib/next`), leftovers+"A lib/next")
		})
	}
}

func TestDirectoryIsRefused(t *testing.T) {
	d := newDesk(t, "none")
	d.person("git remote set-url origin git@example.com:acme/other.git")
	d.refuses("not a clone of acme/app")
	d.person("mv .git ../elsewhere")
	d.refuses("no .git")
	d.on.Roots = []string{t.TempDir(), d.dir[:len(d.dir)-1]}
	d.checkout.Directory = filepath.Join(d.on.Roots[0], "link")
	d.refuses("no such folder")
	d.must(os.Symlink(d.dir, d.checkout.Directory))
	d.refuses("outside the directories")
	d.on.Sandbox = "container"
	d.refuses("containers")
}

func TestRemotesOfAClone(t *testing.T) {
	for address, want := range map[string]bool{
		"git@example.com:Acme/App.git": true, "ssh://git@example.com:22/acme/app": true, "https://octocat:x@example.com/acme/app/": true,
		"https://example.org/acme/app.git": false, "https://example.com/acme/app-2.git": false,
	} {
		if hasRemote("core.bare\nfalse\x00remote.upstream.url\n"+address+"\x00", "https://example.com/acme/app.git") != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
}

func TestDirectoryServesOneRunAtATime(t *testing.T) {
	d := newDesk(t, "none")
	first := d.play("echo a >a")
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	if _, err := d.borrow(ctx); err == nil || !strings.Contains(err.Error(), "another Run still has it") {
		t.Fatalf("got %v", err)
	}
	first.Release()
	d.equal(d.run(":"), "no Change")
}

func TestDirectoryCatchesUp(t *testing.T) {
	d := newDesk(t, "bubblewrap")
	d.checkout.Continues = true
	w := d.play("echo a >a")
	d.origin.Commit("later", "later\n")
	if rebased, _, err := w.CatchUp(t.Context(), d.on.Box, ""); !rebased {
		t.Fatalf("not rebased: %v", err)
	}
	change, err := w.Change(t.Context(), d.on.Box)
	d.must(err)
	d.equal(d.end(w), leftovers+"A a")
	d.checkout.Unpushed = change
	d.contains(d.run("cp a b"), "A a A b")
}

func TestNothingIsCopiedFromOutsideTheClonesFiles(t *testing.T) {
	d := newDesk(t, "none")
	d.person(`mkdir ../outside; echo key >../outside/key; ln -s ../outside/key file; ln -s ../outside folder; ln -s ../outside above
		ln -s .git/config config; ln -s . top; ln -s .env inside`)
	refused := []string{"file", "folder", "above/key", "config", "top"}
	d.checkout.Copy = append([]string{"inside"}, refused...)
	w := d.play("grep secret inside; for name in " + strings.Join(refused, " ") + "; do test ! -e $name; done")
	defer w.Release()
	for _, name := range refused {
		d.contains(strings.Join(w.Warnings, "\n"), name+" is not copied")
	}
}

func TestAFolderWithTrackedFilesIsCopiedAroundThem(t *testing.T) {
	d := newDesk(t, "none")
	d.must(os.Mkdir(filepath.Join(d.origin.Dir, "data"), 0o700))
	d.origin.Commit("data/.gitkeep", "")
	d.person("mkdir -p data/sets; echo mine >data/.gitkeep; echo rows >data/a.csv; echo rows >data/sets/b.csv")
	d.checkout.Copy = []string{"data"}
	d.equal(d.run("touch data/loader.py"), leftovers+"A data/loader.py")
	d.equal(d.run("grep rows data/a.csv; grep rows data/sets/b.csv; test ! -s data/.gitkeep -a ! -e data/loader.py"), "no Change")
}

func TestAgentsShareNoTree(t *testing.T) {
	d := newDesk(t, "none")
	d.run("mkdir cache; echo token >cache/secret")
	d.checkout.Agent = "acme-reviewer"
	d.equal(d.run("test ! -e cache"), "no Change")
}

func TestACopyGoesWhenItsOriginalDoes(t *testing.T) {
	d := newDesk(t, "none")
	d.checkout.Copy = []string{".env", "built"}
	d.run("grep secret .env; touch built")
	d.person("rm .env")
	d.equal(d.run("test ! -e .env -a -e built"), "no Change")
}

func TestNothingThatACLIReadsOutlivesARun(t *testing.T) {
	d := newDesk(t, "none")
	d.must(os.Mkdir(filepath.Join(d.origin.Dir, ".claude"), 0o700))
	d.must(os.Symlink("../cache/linked", filepath.Join(d.origin.Dir, ".claude", "skills")))
	d.origin.Git("add", ".claude")
	d.origin.Commit(".claude/settings.json", "{}")
	d.origin.Commit(".gitignore", "cache/\n*.local.*\n")
	const planted = ".agents/skills/x/SKILL.md .claude/settings.local.json CLAUDE.local.md cache/shut/AGENTS.md cache/.codex/config.toml cache/linked/y/SKILL.md"
	d.play("for name in " + planted + ` cache/z/SKILL.md; do mkdir -p $(dirname $name); touch $name; done
		echo '*' >.agents/.gitignore; git init -q .agents/skills/x; git init -q cache/z; chmod 500 cache/shut`).Release()
	w := d.play("test -e .claude/settings.json -a -L .claude/skills; for name in " + planted + "; do test ! -e $name; done")
	d.equal(strings.Join(append(w.SkillFiles, w.Warnings...), " "), "cache/z/SKILL.md")
	d.equal(d.end(w), "no Change")
}
