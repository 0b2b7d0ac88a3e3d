package lifecycle

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"pilotfish/app/demo/fake/fakegithub"
	model "pilotfish/app/demo/fake/fakemodel"
	"pilotfish/app/demo/fake/fakeslack"
	"pilotfish/app/test/e2e"
	"pilotfish/app/test/testenv"
)

var (
	program = flag.String("record", "", "record what this released `pilotfish` program leaves behind")
	release = flag.String("release", "", "the `name` of that release, and of its folder in testdata")
)

// released is a server in a process of its own, of which only the outside can be seen.
type released struct {
	world
	cmd *exec.Cmd
	url string
}

// TestRecord does nothing without -record. It does not skip, since CI allows no skipped test.
func TestRecord(t *testing.T) {
	if *program == "" {
		return
	}
	if *release == "" {
		t.Fatal("-record needs -release")
	}
	testenv.Databases(t, func(t *testing.T, url string) {
		r := &released{world: world{e2e.New(t, upgradeSetup(url))}}
		r.WriteConfig()
		r.run(storedSecret, "secret", "set", "deploy")
		token := r.run("", "token", "create", "recorder", "--owner", e2e.Writer, "--scope", "run")
		r.serve()
		r.save(recordingPath(*release, url), r.play(token))
	})
}

func (r *released) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.T.Context(), *program, args...)
	cmd.Dir, cmd.Env = r.Dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + r.Dir, "TZ=UTC"}
	return cmd
}

func (r *released) run(stdin string, args ...string) string {
	cmd := r.command(args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), r.T.Output()
	out, err := cmd.Output()
	r.Must(err)
	return strings.TrimSpace(string(out))
}

func (r *released) log() string {
	text, err := os.ReadFile(filepath.Join(r.Dir, "server.log"))
	r.Must(err)
	return string(text)
}

var servingAt = regexp.MustCompile(`"msg":"serving","address":"([^"]+)"`)

func (r *released) serve() {
	log, err := os.Create(filepath.Join(r.Dir, "server.log"))
	r.Must(err)
	defer log.Close()
	r.cmd = r.command("serve")
	r.cmd.Stderr = log
	r.Must(r.cmd.Start())
	r.T.Cleanup(func() {
		if _ = r.cmd.Wait(); r.T.Failed() {
			r.T.Log(r.log())
		}
	})
	r.Await("the server", func() bool { return servingAt.MatchString(r.log()) })
	r.url = "http://" + servingAt.FindStringSubmatch(r.log())[1]
	r.Connect(r.url)
}

func (r *released) awaitCard(action string, parts ...string) fakeslack.Message {
	r.T.Helper()
	r.Await("a card that offers "+action, func() bool { return len(r.cards(action, parts...)) > 0 })
	return r.onlyCard(action, parts...)
}

func (r *released) fill(card fakeslack.Message, action, text string) {
	r.Must(r.Slack.Click(e2e.WriterSlack, card, action))
	r.Await("the form", func() bool { return len(r.Slack.Views()) > 0 })
	r.Must(r.Slack.Submit(e2e.WriterSlack, r.Slack.Views()[0], map[string]string{"text": text}))
}

// play brings each story to its point, and stops the server.
func (r *released) play(token string) map[string]int {
	issues := map[string]int{}
	ask := func(story, request string, steps ...model.Step) {
		issues[story] = r.Issue(story)
		r.Model.Script(request, steps...)
		r.Repo.Comment(e2e.Writer, issues[story], "@acme-coder "+request)
	}
	for _, story := range []string{inReview, sentBack, reopened} {
		ask(story, "fix it", model.WriteFile("fix.txt", "fixed"))
		r.awaitCard("approve", story)
	}
	// A diff of this length is not in the comment, which links to it instead.
	ask(held, "write the guide", model.Shell("yes 'Be brief, and say why.' | head -n 9000 > AGENTS.md; echo 'The end.' >> AGENTS.md"))
	r.awaitCard("approve_push")

	r.Model.Script("rename it", askPerson("To what?"))
	r.fill(r.onlyCard("approve", sentBack), "request_changes", "rename it")
	r.Model.Script("leave it after all", model.Say("I left it."))
	r.fill(r.awaitCard("reply"), "reply", "leave it after all")
	r.AwaitStatus(issues[sentBack], "I left it.")

	r.Repo.CloseIssue(e2e.Writer, issues[reopened], fakegithub.NotPlanned)
	r.Await("the closing", func() bool { return len(r.cards("approve", reopened)) == 0 })
	r.Repo.ReopenIssue(e2e.Writer, issues[reopened])

	// A server that drains starts no Run, and waits for this one.
	gate := r.Gate()
	ask(unpushed, "finish late", model.WriteFile("late.txt", "late"), model.Say("Finished.").After(gate.Hold))
	gate.Reached()
	r.Must(r.cmd.Process.Signal(syscall.SIGTERM))
	r.Await("the drain", func() bool { return strings.Contains(r.log(), "draining") })
	issues[queued] = r.Issue(queued)
	r.launch(token, issues[queued])
	r.AwaitStatus(issues[queued], "queued")
	r.awaitNoJobs()

	r.GitHub.SetFault(func(req fakegithub.Request) *fakegithub.Fault {
		if !strings.HasPrefix(req.Path, "/repos/") {
			return nil
		}
		return &fakegithub.Fault{Status: http.StatusBadGateway}
	})
	ask(unanswered, "explain")
	r.Must(r.GitHub.Flush(r.T.Context()))
	gate.Open()
	r.Await("a try to publish", func() bool { return strings.Contains(r.log(), `"job":"publish_change"`) })
	r.Must(r.cmd.Process.Signal(syscall.SIGTERM))
	r.Must(r.cmd.Wait())
	return issues
}

// launch goes through the API, since a comment cannot give a secret input.
func (r *released) launch(token string, number int) {
	body := fmt.Sprintf(`{"repository": %q, "agent": "deployer", "number": %d, "text": "deploy it", "inputs": {"OTP": %q}}`, r.Repo.Name, number, secretInput)
	request, err := http.NewRequestWithContext(r.T.Context(), http.MethodPost, r.url+"/api/v1/runs", strings.NewReader(body))
	r.Must(err)
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
	reply, err := http.DefaultClient.Do(request)
	r.Must(err)
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusAccepted {
		r.T.Fatalf("the launch was answered with %s", reply.Status)
	}
}

func (r *released) list(query string, args ...any) (found []string) {
	db := r.openDatabase()
	defer db.Close()
	rows, err := db.Query(query, args...)
	r.Must(err)
	defer rows.Close()
	for rows.Next() {
		found = append(found, "")
		r.Must(rows.Scan(&found[len(found)-1]))
	}
	r.Must(rows.Err())
	return found
}

func (r *released) awaitNoJobs() {
	r.Must(r.GitHub.Flush(r.T.Context()))
	r.Await("the jobs", func() bool {
		return len(r.list("SELECT kind FROM river_job WHERE state IN ('available', 'running', 'retryable')")) == 0
	})
}

// forPsql matches a dump's comments, psql's own commands, and settings that not every version has or that would outlast it.
var forPsql = regexp.MustCompile(`(?m)^(--( .*)?|\\(un)?restrict .*|SET .*|SELECT pg_catalog\.set_config.*)\n`)

func (r *released) dump() string {
	if r.Setup.Database != "" {
		cmd := exec.Command("pg_dump", "--inserts", "--no-owner", "--no-privileges", "--dbname="+r.Setup.Database)
		cmd.Env, cmd.Stderr = append(os.Environ(), "PGTZ=UTC"), r.T.Output()
		text, err := cmd.Output()
		r.Must(err)
		return forPsql.ReplaceAllString(string(text), "")
	}
	statements := r.list("SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL AND name NOT GLOB 'sqlite_*' ORDER BY rowid")
	for _, table := range r.list("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY rowid") {
		values := strings.Join(r.list(`SELECT 'quote("' || name || '")' FROM pragma_table_info(?)`, table), " || ', ' || ")
		statements = append(statements, r.list(fmt.Sprintf("SELECT 'INSERT INTO %s VALUES (' || %s || ')' FROM %[1]s", table, values))...)
	}
	return strings.Join(statements, ";\n") + ";\n"
}

func (r *released) save(path string, issues map[string]int) {
	key, err := os.ReadFile(r.keyFile())
	r.Must(err)
	gitHub, err := r.Repo.Save()
	r.Must(err)
	text, err := json.MarshalIndent(recording{
		At: time.Now().UTC(), Database: r.dump(), Key: string(key), GitHub: gitHub, Slack: r.Slack.Messages(), Issues: issues,
	}, "", " ")
	r.Must(err)
	var zipped bytes.Buffer
	zipper, err := gzip.NewWriterLevel(&zipped, gzip.BestCompression)
	r.Must(err)
	_, err = strings.NewReplacer(r.GitHub.WebURL, gitHubAddress, r.Dir, "/srv/pilotfish").WriteString(zipper, string(text))
	r.Must(err)
	r.Must(zipper.Close())
	r.Must(os.MkdirAll(filepath.Dir(path), 0o755))
	r.Must(os.WriteFile(path, zipped.Bytes(), 0o644))
}
