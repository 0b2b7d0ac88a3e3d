// Package timetable says when a cron line is due in a time zone.
package timetable

import (
	"errors"
	"strings"
	"time"
	_ "time/tzdata" // A small container has no zone files.

	"github.com/robfig/cron/v3"
)

// Timetable is a parsed cron line. It reads the wall clock.
type Timetable struct{ wall cron.Schedule }

// Parse reads five fields, or a word such as @daily.
func Parse(line string) (Timetable, error) {
	line = strings.TrimSpace(line)
	if strings.Contains(line, "=") {
		return Timetable{}, errors.New("the zone belongs in time_zone")
	} else if strings.HasPrefix(line, "@every") {
		return Timetable{}, errors.New("@every names no time of day")
	}
	wall, err := cron.ParseStandard(line)
	if err == nil && wall.Next(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		err = errors.New("that day never comes")
	}
	return Timetable{wall}, err
}

// Zone finds a time zone by its IANA name.
func Zone(name string) (*time.Location, error) {
	if name == "Local" {
		return nil, errors.New("servers may differ in their local time")
	}
	return time.LoadLocation(name)
}

// Next is the first due moment after a given one, or zero if there is none within five years.
// A time that the clocks skip is due when they jump, and one that they repeat is due the first time.
func (t Timetable) Next(after time.Time, zone *time.Location) time.Time {
	// The library skips the one and doubles the other, so it gets wall times in a zone without either.
	wall := after.UTC().Add(offset(after, zone))
	for {
		if wall = t.wall.Next(wall); wall.IsZero() {
			return wall
		}
		if at := reached(wall, zone); at.After(after) {
			return at
		}
	}
}

// reached is the moment at which the zone's clocks first show wall, or jump over it.
func reached(wall time.Time, zone *time.Location) time.Time {
	before, after := offset(wall.Add(-24*time.Hour), zone), offset(wall.Add(24*time.Hour), zone)
	for _, ahead := range []time.Duration{before, after} {
		if at := wall.Add(-ahead); offset(at, zone) == ahead {
			return at
		}
	}
	jump, _ := wall.Add(-before).In(zone).ZoneBounds()
	return jump.UTC()
}

func offset(at time.Time, zone *time.Location) time.Duration {
	_, seconds := at.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}
