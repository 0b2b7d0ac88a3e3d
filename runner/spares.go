package runner

import (
	"context"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"pilotfish/runner/protocol"
	"pilotfish/runner/workspace"
)

const (
	// maxSpares and spareFor bound the disk that goes to Runs which may never come.
	maxSpares = 4
	spareFor  = 2 * time.Hour
	// spareAfter leaves the processor to a CLI that is starting.
	spareAfter = 3 * time.Second
)

// spares keeps a never-used worktree for each repository that had a Run lately.
type spares struct {
	folders     folders
	log         *slog.Logger
	after, keep time.Duration
	// making lets one checkout go at a time.
	making  sync.Mutex
	keepers sync.WaitGroup

	mu sync.Mutex
	// kept has the repository with the oldest Run first.
	kept []*spare
}

type spare struct {
	repository int64
	// ready is nil until the checkout is complete.
	ready *workspace.Spare
	// drop has the folder removed, with whatever is still in it.
	drop context.CancelFunc
}

// spares gives the folders of worktrees that no Run has yet.
func (f folders) spares() folders {
	return folders{dir: f.dir, runs: filepath.Join(f.dir, "spares"), mirrors: f.mirrors}
}

func newSpares(f folders, log *slog.Logger) *spares {
	return &spares{folders: f.spares(), log: log, after: spareAfter, keep: spareFor}
}

func (s *spares) find(repository int64) int {
	return slices.IndexFunc(s.kept, func(one *spare) bool { return one.repository == repository })
}

// take returns the repository's Spare, or nil. Nobody else gets it, and done removes what is left of it.
func (s *spares) take(repository int64) (_ *workspace.Spare, done func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := s.find(repository)
	if i < 0 || s.kept[i].ready == nil {
		return nil, func() {}
	}
	taken := s.kept[i]
	s.kept = slices.Delete(s.kept, i, i+1)
	return taken.ready, taken.drop
}

// refill has a Spare made in the background, unless the repository has one.
func (s *spares) refill(repository int64, source workspace.Source) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.find(repository) >= 0 {
		return
	}
	if len(s.kept) == maxSpares {
		s.kept[0].drop()
		s.kept = slices.Delete(s.kept, 0, 1)
	}
	ctx, drop := context.WithCancel(context.Background())
	one := &spare{repository: repository, drop: drop}
	s.kept = append(s.kept, one)
	s.keepers.Go(func() { s.tend(ctx, one, source) })
}

// tend sees one Spare through, from its checkout to the removal of its folder.
func (s *spares) tend(ctx context.Context, one *spare, source workspace.Source) {
	defer s.withdraw(one)
	if !pause(ctx, s.after) || s.folders.problem() != "" {
		return
	}
	folder, err := s.folders.create(protocol.Lease{})
	if err == nil {
		defer func() {
			if err := folder.remove(); err != nil {
				s.log.Warn("cannot remove a spare worktree", "repository_id", one.repository, "error", err)
			}
		}()
		err = s.checkOut(ctx, one, folder.path, source)
	}
	if err != nil {
		if ctx.Err() == nil {
			s.log.Warn("cannot check out a spare worktree", "repository_id", one.repository, "error", err)
		}
		return
	}
	// A Spare must not be the reason why no Run can start.
	for expiry := time.Now().Add(s.keep); s.folders.problem() == "" && time.Now().Before(expiry); {
		if !pause(ctx, min(lookEvery, time.Until(expiry))) {
			return
		}
	}
	s.withdraw(one)
	// A Run may have taken it just now.
	<-ctx.Done()
}

func (s *spares) checkOut(ctx context.Context, one *spare, dir string, source workspace.Source) error {
	s.making.Lock()
	defer s.making.Unlock()
	ctx, cancel := context.WithTimeout(ctx, checkoutWithin)
	defer cancel()
	// Once it is made, a Spare does without the mirror.
	letGo, err := s.folders.mirrors.Keep(one.repository)
	if err != nil {
		return err
	}
	defer letGo()
	made, err := workspace.NewSpare(ctx, dir, source)
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		one.ready = made
	}
	return err
}

// withdraw drops a Spare unless a Run has taken it.
func (s *spares) withdraw(one *spare) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.Index(s.kept, one); i >= 0 {
		s.kept = slices.Delete(s.kept, i, i+1)
		one.drop()
	}
}

// close removes every Spare. No Run may be under way.
func (s *spares) close() {
	s.mu.Lock()
	for _, one := range s.kept {
		one.drop()
	}
	s.mu.Unlock()
	s.keepers.Wait()
}

// prepareNext has a worktree checked out ahead for the repository's next Run.
func (j *job) prepareNext() {
	if j.Checkout.Directory == "" && !j.runner.options.Once {
		j.runner.spares.refill(j.Checkout.Repository.ID, j.space.Base())
	}
}
