package automation_test

import (
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"pilotfish/app/demo/fake/fakegithub"
	model "pilotfish/app/demo/fake/fakemodel"
	"pilotfish/app/store"
	"pilotfish/app/store/jobs"
	"pilotfish/app/test/e2e"
	"pilotfish/app/test/testenv"
)

// It is due once a year, so that the server's own clock stays out of the way.
const yearly = `schedules: [{name: tidy, cron: "0 0 1 1 *", time_zone: Asia/Tokyo, agent: acme-coder, repository: acme/shop, responsible: hubot, prompt: Tidy up.}]` + "\n"

func scheduled(t *testing.T, database string) *e2e.World {
	w := e2e.Start(t, e2e.Setup{Database: database, Agent: "allow: {prompt: true}", More: yearly})
	fireIn(w, 0)
	return w
}

// fireIn looks at the schedules some years from now, as four servers would at once.
func fireIn(w *e2e.World, years int) {
	var servers errgroup.Group
	for range 4 {
		servers.Go(func() error {
			later := w.Server.Handlers.Automation
			later.Now = func() time.Time { return time.Now().AddDate(years, 0, 0) }
			return later.Fire(w.T.Context(), jobs.FireSchedules{}, jobs.Try{})
		})
	}
	w.Must(servers.Wait())
}

func TestAScheduleFiresOnceAndNeverPilesUp(t *testing.T) {
	t.Parallel()
	testenv.Databases(t, func(t *testing.T, database string) {
		w := scheduled(t, database)
		e2e.Equal(w, "a new schedule", outcomes(w, "schedule"), "")
		gate := w.Gate()
		w.Model.Script("Tidy up.", model.WriteFile("tidy.txt", "tidy\n").After(gate.Hold))
		fireIn(w, 3)
		gate.Reached()
		fireIn(w, 4)
		gate.Open()
		w.Settle()
		e2e.Equal(w, "outcomes", outcomes(w, "schedule"), "queued Run 1\nskipped: its last Run has not ended\n")
		e2e.Equal(w, "the work", w.File(w.OnlyPull().HeadRef, "tidy.txt"), "tidy\n")
		e2e.Equal(w, "hubot's Inbox", len(inbox(w, e2e.Colleague)), 1)
		w.Contains(w.Card().Plain(), "on a schedule by hubot")

		w.Setup.More = strings.Replace(yearly, "Tidy up.", "Tidy more.", 1)
		w.WriteConfig()
		w.Server.Reload(t.Context())
		fireIn(w, 6)
		w.Settle()
		e2e.Equal(w, "Runs for the time before an edit", story(w, 2), "")
	})
}

func TestTheServerCatchesUpOnceAfterDowntime(t *testing.T) {
	t.Parallel()
	w := scheduled(t, "")
	w.Model.Script("Tidy up.", model.Say("All tidy."))
	w.Must(w.Server.Store.Write(t.Context(), func(tx *store.Tx) error {
		rows, err := tx.Schedules()
		w.Must(err)
		rows[0].DoneTil = rows[0].DoneTil.AddDate(-3, 0, 0)
		return tx.SaveSchedule(rows[0])
	}))
	w.Stop()
	w.Serve()
	w.Await("the result", func() bool { return len(inbox(w, e2e.Colleague)) == 1 })
	fireIn(w, 0)
	w.Settle()
	e2e.Equal(w, "outcomes", outcomes(w, "schedule"), "queued Run 1\n")
}

func TestARefusedScheduleIsHeardOf(t *testing.T) {
	t.Parallel()
	w := scheduled(t, "")
	w.Repo.Grant(e2e.Colleague, fakegithub.Read)
	for year := range 2 {
		fireIn(w, year+1)
		w.Settle()
	}
	e2e.Equal(w, "refusals", strings.Count(outcomes(w, "schedule"), "refused: `acme/shop` is not a repository where you can"), 2)
	e2e.Equal(w, "messages", told(w, "could not launch"), 1)
	e2e.Equal(w, "who was told", w.Card().Channel, w.Slack.DM(e2e.ColleagueSlack))
	e2e.Equal(w, "Runs", story(w, 1), "")
}
