package timetable_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"pilotfish/app/config/timetable"
)

// TestMain seeds the property tests. Pass -rapid.seed=0 to try new cases.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestClockChanges(t *testing.T) {
	for _, c := range []struct{ line, zone, after, want string }{
		{"30 2 * * *", "Europe/Berlin", "2026-03-28T12:00:00Z", "03-29 03:00 CEST, 03-30 02:30 CEST"},
		{"30 2 * * *", "Europe/Berlin", "2026-10-24T12:00:00Z", "10-25 02:30 CEST, 10-26 02:30 CET"},
		{"30 2 * * *", "Europe/Berlin", "2026-10-25T01:10:00Z", "10-26 02:30 CET, 10-27 02:30 CET"},
		{"*/30 * * * *", "America/New_York", "2026-03-08T06:45:00Z", "03-08 03:00 EDT, 03-08 03:30 EDT"},
		{" @daily ", "America/Havana", "2026-03-07T12:00:00Z", "03-08 01:00 CDT, 03-09 00:00 CDT"},
		{"0 9 * * mon-fri", "", "2026-01-02T09:00:00Z", "01-05 09:00 UTC, 01-06 09:00 UTC"},
	} {
		table, zone := must(timetable.Parse(c.line)), must(timetable.Zone(c.zone))
		first := table.Next(must(time.Parse(time.RFC3339, c.after)), zone)
		const layout = "01-02 15:04 MST"
		if got := first.In(zone).Format(layout) + ", " + table.Next(first, zone).In(zone).Format(layout); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

// The model watches a clock minute by minute, and fires when it shows or passes a due time that it never reached before.
func TestNextAgreesWithWatchingTheClock(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zones := []string{"Europe/Berlin", "America/New_York", "America/Havana", "America/Santiago", "Australia/Lord_Howe", "Pacific/Chatham"}
		zone := must(timetable.Zone(rapid.SampledFrom(zones).Draw(t, "zone")))
		_, change := time.Date(rapid.IntRange(2024, 2035).Draw(t, "year"), rapid.SampledFrom([]time.Month{1, 7}).Draw(t, "month"), 1, 0, 0, 0, 0, zone).ZoneBounds()
		minute, hour := rapid.IntRange(0, 59).Draw(t, "minute"), rapid.IntRange(-1, 4).Draw(t, "hour")
		table := must(timetable.Parse(strings.Replace(fmt.Sprintf("%d %d * * *", minute, hour), "-1", "*", 1)))
		wall := func(at time.Time) time.Time {
			return must(time.Parse(time.DateTime, at.In(zone).Format(time.DateTime)))
		}

		var fires []time.Time
		start := change.Add(-30 * time.Hour)
		for at, latest := start, wall(start); at.Before(change.Add(60 * time.Hour)); at = at.Add(time.Minute) {
			for shown := wall(at); latest.Before(shown); {
				if latest = latest.Add(time.Minute); latest.Minute() == minute && (hour < 0 || latest.Hour() == hour) {
					fires = append(fires, at)
				}
			}
		}
		for _, seconds := range rapid.SliceOfN(rapid.IntRange(-3*3600, 3*3600), 5, 20).Draw(t, "moments") {
			after := change.Add(time.Duration(seconds) * time.Second)
			if got, want := table.Next(after, zone), fires[slices.IndexFunc(fires, after.Before)]; !got.Equal(want) {
				t.Fatalf("after %v: got %v, want %v", after, got, want)
			}
		}
	})
}

func TestRefusedLines(t *testing.T) {
	for _, line := range []string{"", "* * * *", "0 0 * * * *", "61 * * * *", "0 0 30 2 *", "@every 1s", "TZ=UTC", "CRON_TZ=UTC 0 0 * * *", "*/0 * * * *"} {
		if _, err := timetable.Parse(line); err == nil {
			t.Errorf("%q was accepted", line)
		}
	}
}
