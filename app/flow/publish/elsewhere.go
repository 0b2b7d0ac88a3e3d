package publish

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pilotfish/app/clients/github"
)

// findElsewhere asks GitHub which of the Change's commits its branches and tags have. Those stay as they are.
func (w *work) findElsewhere(ctx context.Context, d *scratch) error {
	if likely, err := w.mayHaveMerged(ctx, d); !likely || err != nil {
		return err
	}
	fetched, err := w.fetchWith(ctx, w.Mirrors.FetchAll, w.change.Target.StartRef)
	if err != nil {
		return err
	}
	if fetched.RefsErr != nil {
		w.Log.Warn("other branches cannot be fetched, so merged commits become the bot's", "run", w.run.ID, "error", fetched.RefsErr)
		return nil
	}
	refs := filepath.Join(d.Dir, "packed-refs")
	if err := os.WriteFile(refs, fetched.Refs, 0o600); err != nil {
		return err
	}
	head := w.change.HeadSHA
	listed, err := d.Run(ctx, slices.Concat([]string{"rev-list", "--boundary"}, d.unpushed(head), []string{"--not", "--remotes", "--tags"})...)
	for line := range strings.FieldsSeq(cmp.Or(listed, "-"+head)) {
		if commit, pushed := strings.CutPrefix(line, "-"); pushed {
			d.elsewhere = append(d.elsewhere, "^"+commit)
		}
	}
	return cmp.Or(err, os.Remove(refs))
}

// mayHaveMerged spares most Changes the question. A fast-forward leaves no merge, but commits of
// another committer's, or with the credit that the server adds. A commit that hides this only becomes the bot's.
func (w *work) mayHaveMerged(ctx context.Context, d *scratch) (bool, error) {
	bot, err := w.GitHub.Identity(ctx)
	if err != nil {
		return false, err
	}
	args := append([]string{"log", "-z", "--ignore-missing", "--format=%P%n%ce%n%(trailers:key=Co-authored-by)"}, d.unpushed(w.change.HeadSHA)...)
	if shown := w.change.Target.Shown; shown != "" && !w.change.Target.Squash {
		// Restate leaves those commits alone, with all that they merged.
		args = append(args, "^"+shown)
	}
	listed, err := d.Run(ctx, args...)
	credited := "@" + github.SiteAt(w.Config().GitHub.WebURL).NoReply + ">"
	return slices.ContainsFunc(strings.Split(listed, "\x00"), func(commit string) bool {
		parents, rest, _ := strings.Cut(commit, "\n")
		committer, credits, _ := strings.Cut(rest, "\n")
		return commit != "" && (strings.Contains(parents, " ") || committer != bot.Email || strings.Contains(credits, credited))
	}), err
}
