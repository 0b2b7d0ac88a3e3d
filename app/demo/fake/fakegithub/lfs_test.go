package fakegithub_test

import (
	"os"
	"path/filepath"
	"testing"

	"pilotfish/app/demo/fake/fakegithub"
	"pilotfish/app/test/testenv"
)

func TestLFSWithTheRealClient(t *testing.T) {
	testenv.Program(t, "git-lfs")
	w := setUp(t)
	must(w.repo.Push("octocat", "main", map[string]string{
		".gitattributes": "*.bin filter=lfs -text\n", "model.bin": w.repo.AddLFS([]byte("weights")),
	}))
	c := w.clone()
	c.succeeds("lfs", "install", "--local", "--skip-repo")
	c.succeeds("lfs", "pull")
	equal(t, string(must(os.ReadFile(filepath.Join(c.dir, "model.bin")))), "weights")

	c.commit("new.bin", "more weights")
	c.fails("Write access", "lfs", "push", "origin", "main")
	equal(t, w.repo.HasLFS([]byte("more weights")), false)
	c.succeeds("remote", "set-url", "origin", remote(w.repo, w.token("")))
	c.succeeds("lfs", "push", "origin", "main")
	equal(t, w.repo.HasLFS([]byte("more weights")), true)
}

func TestSubmodules(t *testing.T) {
	w := setUp(t)
	lib := must(w.AddRepo(fakegithub.RepoOptions{Name: "acme/lib"}))
	for path, url := range map[string]string{"vendor/a": lib.CloneURL, "b": "../lib.git"} {
		must(w.repo.PushSubmodule("octocat", "main", path, url, lib.Branches()["main"]))
	}
	c := w.clone()
	c.succeeds("submodule", "update", "--init")
	for _, path := range []string{"vendor/a", "b"} {
		equal(t, string(must(os.ReadFile(filepath.Join(c.dir, path, "README.md")))), "# acme/lib\n")
	}
}
