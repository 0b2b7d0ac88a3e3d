package reload_test

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pilotfish/app/config"
	"pilotfish/app/config/reload"
	"pilotfish/app/store"
	"pilotfish/app/test/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newAppKey(t *testing.T) string {
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	must(t, err)
	return strings.TrimSpace(string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})))
}

// host is one server's folder.
type host struct {
	*reload.Live
	t   *testing.T
	db  *store.Store
	dir string
	log strings.Builder
	// own adds keys to the server section.
	own string
}

// onTwoHosts gives them one database, and the same keys.
func onTwoHosts(t *testing.T, test func(t *testing.T, a, b *host)) {
	t.Parallel()
	testenv.Databases(t, func(t *testing.T, url string) {
		db, err := store.Open(t.Context(), store.Options{URL: url, Dir: t.TempDir(), Log: slog.New(slog.DiscardHandler)})
		must(t, err)
		t.Cleanup(db.Close)
		appKey, hosts := newAppKey(t), [2]*host{}
		for i := range hosts {
			h := &host{t: t, db: db, dir: t.TempDir(), own: fmt.Sprint(", listen: 127.0.0.1:808", i)}
			must(t, os.Mkdir(filepath.Join(h.dir, "data"), 0o700))
			h.write("app.pem", appKey)
			h.write("hook", "made-up")
			h.write("pilotfish.key", strings.Repeat("k", 40))
			hosts[i] = h.edit("coder")
		}
		test(t, hosts[0], hosts[1])
	})
}

func (h *host) write(name, text string) {
	// A file's own time lags by up to a tick of the kernel.
	path, now := filepath.Join(h.dir, name), time.Now()
	must(h.t, os.WriteFile(path, []byte(text), 0o600))
	must(h.t, os.Chtimes(path, now, now))
}

func (h *host) edit(agents ...string) *host {
	text := "server: {data_dir: data" + h.own + "}\n" +
		"github: {app_id: 1, private_key: {file: app.pem}, webhook_secret: {file: hook}}\nspaces: [{name: acme, repositories: [acme/*]}]\nagents:\n"
	for _, name := range agents {
		text += "- {name: " + name + ", space: acme, runtime: claude}\n"
	}
	h.write("config.yaml", text)
	return h
}

func (h *host) backdate() *host {
	then := time.Now().Add(-time.Hour)
	must(h.t, os.Chtimes(filepath.Join(h.dir, "config.yaml"), then, then))
	return h
}

func (h *host) tryStart() (err error) {
	cfg, err := config.Load(filepath.Join(h.dir, "config.yaml"))
	if err == nil {
		h.Live, err = reload.Start(h.t.Context(), cfg, h.db, slog.New(slog.NewTextHandler(&h.log, nil)))
	}
	return err
}

func (h *host) start() *host {
	h.t.Helper()
	must(h.t, h.tryStart())
	return h
}

func (h *host) expect(agents string, behind bool) {
	h.t.Helper()
	var names []string
	for _, agent := range h.Config().Agents {
		names = append(names, agent.Name)
	}
	if got := strings.Join(names, " "); got != agents || strings.Contains(h.Problem(), "behind") != behind {
		h.t.Errorf("the Agents are %q and the problem is %q; want %q, behind: %v", got, h.Problem(), agents, behind)
	}
}

func TestARestartNeverUndoesANewerConfiguration(t *testing.T) {
	for name, meanwhile := range map[string]func(b *host){
		"untouched":        func(*host) {},
		"written anew":     func(b *host) { b.edit("coder") },
		"own keys changed": func(b *host) { b.own = ", hop_limit: 5"; b.edit("coder") },
		"an older edit": func(b *host) {
			b.edit("coder", "other").backdate()
			must(b.t, os.RemoveAll(filepath.Join(b.dir, "data")))
		},
		"a fresh pod": func(b *host) { b.edit("coder"); must(b.t, os.RemoveAll(filepath.Join(b.dir, "data"))) },
	} {
		t.Run(name, func(t *testing.T) {
			onTwoHosts(t, func(t *testing.T, a, b *host) {
				a.start()
				b.start().expect("coder", false)
				a.edit("coder", "docs").Reload(t.Context())
				meanwhile(b)
				b.start().expect("coder docs", true)
				b.start().expect("coder docs", true)
				a.start().expect("coder docs", false)
				if !strings.Contains(b.log.String(), "behind") {
					t.Errorf("the log does not say so:\n%s", &b.log)
				}
				b.edit("coder", "docs").start().expect("coder docs", false)
			})
		})
	}
}

func TestAnEditWhileStoppedTakesEffect(t *testing.T) {
	onTwoHosts(t, func(t *testing.T, a, b *host) {
		a.start()
		a.edit("coder", "docs").start().expect("coder docs", false)
		a.edit("coder").start().expect("coder", false)
		a.edit("prepared").backdate().start().expect("prepared", false)
		b.edit("other").start().expect("other", false)
		a.start().expect("other", true)
		a.Reload(t.Context())
		a.expect("prepared", false)
	})
}

func TestTheNewerFileWinsInEitherOrder(t *testing.T) {
	onTwoHosts(t, func(_ *testing.T, a, b *host) {
		a.edit("coder", "docs")
		b.start()
		a.start().expect("coder docs", false)
	})
}

func TestANewSecretFileDoesNotPutOlderAgentsInForce(t *testing.T) {
	onTwoHosts(t, func(t *testing.T, a, b *host) {
		b.start()
		a.edit("coder", "docs").start()
		b.write("hook", "another made-up one")
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		reread := func() bool {
			return slices.Contains(b.Config().SecretValues(), "another made-up one") && b.Problem() != ""
		}
		go func() {
			for ctx.Err() == nil && !reread() {
				time.Sleep(20 * time.Millisecond)
			}
			cancel()
		}()
		b.Watch(ctx)
		b.expect("coder docs", true)
	})
}

func TestDataOutlivesTheAppsKey(t *testing.T) {
	onTwoHosts(t, func(t *testing.T, a, _ *host) {
		must(t, os.Remove(filepath.Join(a.dir, "pilotfish.key")))
		sealed := a.start().Box().Seal("inputs", []byte("made-up"))
		a.write("app.pem", newAppKey(t))
		if plain, err := a.start().Box().Open("inputs", sealed); string(plain) != "made-up" {
			t.Errorf("opened %q, %v", plain, err)
		}
	})
}

func TestAServerWithoutTheKeyRefusesToStart(t *testing.T) {
	onTwoHosts(t, func(t *testing.T, a, b *host) {
		a.start()
		b.write("pilotfish.key", strings.Repeat("x", 40))
		for range 2 {
			if err := b.tryStart(); err == nil || !strings.Contains(err.Error(), "copy the key from another server") {
				t.Errorf("started with %v", err)
			}
			must(t, os.RemoveAll(filepath.Join(b.dir, "pilotfish.key")))
		}
	})
}
