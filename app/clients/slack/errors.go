package slack

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"
)

// defaultWait applies when Slack limits a call without saying for how long.
const defaultWait = time.Minute

// RateLimited means that the call had no effect, and may be made again at Until.
type RateLimited struct {
	Until time.Time
}

func (e *RateLimited) Error() string {
	return "Slack's rate limit lasts until " + e.Until.UTC().Format(time.RFC3339)
}

// Refused means that the same call will fail again. Code is Slack's error code.
type Refused struct {
	Code   string
	Detail string
}

func (e *Refused) Error() string {
	cause := e.Code
	if e.Detail != "" {
		cause += " (" + e.Detail + ")"
	}
	fix := cmp.Or(fixes[e.Code], "look the code up at https://docs.slack.dev/reference/methods")
	return "Slack refused: " + cause + "; " + fix
}

const (
	fixToken    = "set slack.bot_token to the app's current Bot User OAuth Token"
	fixMember   = "check the member ID under people"
	fixPosting  = "let the app post in the channel, or set slack.channel to another"
	fixTemplate = "the message does not fit Slack's format, which is a fault in Pilotfish to report"
	fixPostAnew = "the message cannot be edited any more, so a new one is needed"
	fixClick    = "click the button again"
)

// fixes says what to do about each of Slack's error codes.
var fixes = map[string]string{
	"channel_not_found":                     "check the ID in slack.channel, and invite the app if the channel is private",
	"not_in_channel":                        "invite the app to the channel with /invite",
	"is_archived":                           "unarchive the channel, or set slack.channel to another",
	"restricted_action":                     fixPosting,
	"restricted_action_read_only_channel":   fixPosting,
	"restricted_action_thread_only_channel": fixPosting,
	"messages_tab_disabled":                 "turn on the Messages tab under App Home in the app's settings",
	"user_not_in_channel":                   "the person must join the channel",
	"user_not_found":                        fixMember,
	"user_not_visible":                      fixMember,
	"user_disabled":                         fixMember,
	"cannot_dm_bot":                         fixMember,

	"not_authed":             fixToken,
	"invalid_auth":           fixToken,
	"token_revoked":          fixToken,
	"token_expired":          fixToken,
	"account_inactive":       fixToken,
	"not_allowed_token_type": fixToken,
	"missing_scope":          "give the app the bot scopes " + strings.Join(Scopes, ", ") + " and reinstall it",
	"invalid_blocks":         fixTemplate,
	"invalid_blocks_format":  fixTemplate,
	"invalid_arguments":      fixTemplate,
	"msg_too_long":           fixTemplate,
	"no_text":                fixTemplate,
	"view_too_large":         fixTemplate,
	"message_not_found":      fixPostAnew,
	"cant_update_message":    fixPostAnew,
	"edit_window_closed":     fixPostAnew,
	"expired_trigger_id":     fixClick,
	"exchanged_trigger_id":   fixClick,
	"expired_url":            fixClick,
	"used_url":               fixClick,
	"invalid_response_url":   "check slack.api_url",
	"not_found":              "the form has been closed, so open it again",
	"not_enabled":            "turn on the Home tab under App Home in the app's settings",
	"thread_not_found":       "the thread has been deleted, so start another",
}

var (
	limitCodes   = []string{"ratelimited", "rate_limited", "message_limit_exceeded"}
	passingCodes = []string{
		"fatal_error", "internal_error", "service_unavailable", "request_timeout", "team_added_to_org", "update_failed",
	}
)

// Permanent reports whether trying again is of no use. A bad token does not count: it is put right, and all that waited must then go out.
func Permanent(err error) bool {
	_, ok := errors.AsType[*Refused](err)
	return ok && !BadToken(err)
}

// BadToken reports whether Slack refused the token itself.
func BadToken(err error) bool {
	refused, ok := errors.AsType[*Refused](err)
	return ok && fixes[refused.Code] == fixToken
}

// MissingScope reports whether the app lacks a scope for the call.
func MissingScope(err error) bool { return refusedWith(err, "missing_scope") }

func refusedWith(err error, codes ...string) bool {
	refused, ok := errors.AsType[*Refused](err)
	return ok && slices.Contains(codes, refused.Code)
}

// classify types the error of a call, and says what the call was for.
func classify(doing string, err error) error {
	reply, answered := errors.AsType[slack.SlackErrorResponse](err)
	switch {
	case err == nil:
		return nil
	case slices.Contains(limitCodes, reply.Err):
		err = &RateLimited{Until: time.Now().Add(defaultWait)}
	case answered && !slices.Contains(passingCodes, reply.Err):
		err = &Refused{Code: reply.Err, Detail: cmp.Or(reply.Needed, strings.Join(reply.ResponseMetadata.Messages, ", "))}
	}
	return fmt.Errorf("%s: %w", doing, err)
}
