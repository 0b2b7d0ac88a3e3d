package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pilotfish/app/demo/fake/fakegithub"
	model "pilotfish/app/demo/fake/fakemodel"
	"pilotfish/app/demo/stage"
	"pilotfish/app/test/testenv"
	"pilotfish/runner/git"
	"pilotfish/runner/lfs"
)

func (w *World) expectLFS(ref, path, content string) {
	w.T.Helper()
	pointer, err := lfs.Of(strings.NewReader(content))
	w.Must(err)
	Equal(w, path, w.File(ref, path), pointer.Text())
	Equal(w, path+" is uploaded", w.Repo.HasLFS([]byte(content)), true)
}

func TestLFSFilesAreReadHeldScreenedAndUploaded(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "git-lfs")
	w := Start(t, Setup{Agent: "publish: hold", Repo: fakegithub.RepoOptions{Private: true}})
	_, err := w.Repo.Push(Colleague, "main", map[string]string{
		".gitattributes": "*.bin filter=lfs -text\n", "logo.bin": w.Repo.AddLFS([]byte("logo")), "kept.bin": w.Repo.AddLFS([]byte("kept")),
	})
	w.Must(err)
	number := w.Issue("Logo")
	w.Ask(number, "redraw", model.Shell("printf ' redrawn' >> logo.bin"))
	w.Contains(w.Status(number), "+logo redrawn", "!kept.bin")
	w.Ask(number, "copy", model.Shell("cat logo.bin kept.bin > both.bin"))
	Equal(w, "uploaded while held", w.Repo.HasLFS([]byte("logo redrawn")), false)
	w.Comment(Writer, number, w.Offered(number))
	w.expectLFS(w.OnlyPull().HeadRef, "logo.bin", "logo redrawn")
	w.expectLFS(w.OnlyPull().HeadRef, "both.bin", "logo redrawnkept")

	leaking := w.Issue("Leak")
	w.Ask(leaking, "leak", model.Shell(fmt.Sprintf("printf %%s%%s %q %q > key.bin", stage.ModelKey[:4], stage.ModelKey[4:])))
	w.Contains(w.Status(leaking), "key.bin", "secret")
	Equal(w, "the secret is uploaded", w.Repo.HasLFS([]byte(stage.ModelKey)), false)
}

func TestARepositorysFirstLFSFile(t *testing.T) {
	t.Parallel()
	w := Start(t, Setup{})
	w.Ask(w.Issue("Logo"), "draw",
		model.Shell("echo '*.bin filter=lfs -text' > .gitattributes && printf logo > logo.bin && git add -A && git commit -qm Draw"),
		model.Shell("touch empty.bin"))
	head := w.OnlyPull().HeadSHA
	w.expectLFS(head, "logo.bin", "logo")
	w.expectLFS(head+"^", "logo.bin", "logo")
	Equal(w, "empty file", w.File(head, "empty.bin"), "")
}

func TestAPrivateSubmoduleNeedsReadRepositories(t *testing.T) {
	t.Parallel()
	w := New(t, Setup{Agent: "read_repositories: [acme/lib]", Repo: fakegithub.RepoOptions{Private: true}})
	for _, name := range []string{"lib", "vault"} {
		repo := w.AddRepo(fakegithub.RepoOptions{Name: "acme/" + name, Private: true, Files: map[string]string{"name.txt": name}})
		_, err := w.Repo.PushSubmodule(Colleague, "main", name, "../"+name+".git", repo.Branches()["main"])
		w.Must(err)
	}
	w.Serve()
	number := w.Issue("Look")
	w.Ask(number, "look", model.Shell("cat */name.txt > seen.txt"))
	Equal(w, "seen", w.File(w.OnlyPull().HeadRef, "seen.txt"), "lib")
	w.Contains(w.Status(number), "1 file changed")
}

func TestCommitsAreSignedBeforeTheyAreShown(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "ssh-keygen")
	for _, kind := range []string{"ed25519", "rsa"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			w := New(t, Setup{Agent: "publish: hold", GitHub: "signing: {key: {file: signing}, name: Acme Machine, email: machine@example.com}"})
			key, signers := filepath.Join(w.Dir, "signing"), filepath.Join(w.Dir, "signers")
			w.Must(exec.CommandContext(t.Context(), "ssh-keygen", "-q", "-t", kind, "-N", "", "-f", key).Run())
			public, err := os.ReadFile(key + ".pub")
			w.Must(err)
			w.Must(os.WriteFile(signers, append([]byte("machine@example.com "), public...), 0o600))
			w.Serve()
			number := w.Issue("Sign")
			w.Ask(number, "fix", model.Shell("touch a && git add a && git commit -qm Own && touch b"))
			approval := w.Offered(number)
			w.Comment(Writer, number, approval)

			head, repo := w.OnlyPull().HeadSHA, git.Repo{Dir: w.Repo.Dir}
			w.Contains(approval, head[:7])
			_, err = repo.Run(t.Context(), "-c", "gpg.ssh.allowedSignersFile="+signers, "verify-commit", head, head+"^")
			w.Must(err)
			people, err := repo.Run(t.Context(), "log", "-1", "--format=%an, %cn <%ce>", head)
			w.Must(err)
			Equal(w, "author and committer", people, fakegithub.BotLogin+", Acme Machine <machine@example.com>")
		})
	}
}
