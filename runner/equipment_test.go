package runner

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pilotfish/agents/trace"
	"pilotfish/app/demo/fake/fakemodel"
	"pilotfish/runner/protocol"
)

func TestCLIWaitsForASlowMCPServer(t *testing.T) {
	eachCLI(t, func(t *testing.T, name string) {
		s, assignment, _ := realCLI(t, name, fakemodel.MCP("slow__one", "echo", `{"text":"hi"}`))
		tools := fakemodel.MCPServer("", false)
		slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			// Left to themselves, the CLIs would ask the model sooner.
			if bytes.Contains(body, []byte(`"initialize"`)) && !bytes.Contains(body, []byte("pilotfish")) {
				pause(r.Context(), 6*time.Second)
			}
			r.Body = io.NopCloser(bytes.NewReader(body))
			tools.ServeHTTP(w, r)
		}))
		t.Cleanup(slow.Close)
		assignment.MCP = []protocol.MCPServer{{Name: "slow__one", URL: slow.URL}}
		t.Parallel()
		s.start(assignment)
		s.result(protocol.Completed)
		var last trace.Tool
		for _, event := range s.events {
			if event.Start != nil && !event.Start.MCP[0].Connected {
				t.Errorf("got %+v", event.Start.MCP)
			}
			if event.Tool != nil {
				last = *event.Tool
			}
		}
		if last.Server != "slow__one" || last.Name != "echo" || last.Result != "echo: hi" {
			t.Errorf("the last call is %+v", last)
		}
	})
}

func TestPathsFromTheWireStayInTheirFolders(t *testing.T) {
	t.Parallel()
	withSkill := func(name, file string) protocol.Assignment {
		return protocol.Assignment{Skills: []protocol.Skill{{Name: name, Files: map[string]protocol.SkillFile{file: {}}}}}
	}
	for _, test := range []struct {
		given protocol.Assignment
		want  string
	}{
		{withSkill("..", "config.toml"), "name must be that of a folder"},
		{withSkill("a/b", "SKILL.md"), "name must be that of a folder"},
		{withSkill("a", "../../config.toml"), "escapes"},
		{protocol.Assignment{Subdirectory: "../config"}, "leads out"},
		{protocol.Assignment{Subdirectory: "up"}, "leads out"},
		{protocol.Assignment{Subdirectory: ".git"}, "leads out"},
		{protocol.Assignment{Subdirectory: "missing"}, "is not a folder"},
		{protocol.Assignment{Beside: []protocol.Reference{{Repository: protocol.Repository{Name: "../worktree"}}}}, "not an owner and a name"},
	} {
		s := newServer(t, "none", "true")
		if err := os.Symlink("..", filepath.Join(s.origin.Dir, "up")); err != nil {
			t.Fatal(err)
		}
		s.origin.Git("add", "up")
		s.origin.Git("commit", "--quiet", "--message=Link")
		assignment := s.assignment()
		assignment.Skills, assignment.Subdirectory, assignment.Beside = test.given.Skills, test.given.Subdirectory, test.given.Beside
		s.start(assignment)
		if failure := s.result(protocol.Failed).Failure; !strings.Contains(failure, test.want) {
			t.Errorf("%+v: got %q", test.given, failure)
		}
	}
}

func TestCLIKeepsItsGatewayAndConfigWhateverTheVariables(t *testing.T) {
	eachCLI(t, func(t *testing.T, name string) {
		s, assignment, _ := realCLI(t, name, fakemodel.Shell("echo $GREETING"))
		other := httptest.NewServer(http.NotFoundHandler())
		t.Cleanup(other.Close)
		dir := t.TempDir()
		assignment.Env = map[string]string{
			"GREETING": "hello", "CLAUDE_CONFIG_DIR": dir, "CODEX_HOME": dir, "ANTHROPIC_UNIX_SOCKET": filepath.Join(dir, "socket"),
			"ANTHROPIC_BASE_URL": other.URL, "OPENAI_BASE_URL": other.URL, "HTTP_PROXY": other.URL, "ALL_PROXY": other.URL, "NO_PROXY": "",
		}
		s.start(assignment)
		s.result(protocol.Completed)
		events, _ := json.Marshal(s.events)
		for _, want := range []string{`"result":"hello`, "HTTP_PROXY is ignored", "ANTHROPIC_UNIX_SOCKET is ignored"} {
			if !strings.Contains(string(events), want) {
				t.Errorf("no %s in %s", want, events)
			}
		}
	})
}
