package gateway

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
)

// treatment is what becomes of a model call that failed.
type treatment int

const (
	// rideOut tries the call again for a while. After that the Run waits, with its work kept.
	rideOut treatment = iota
	// awaitLimit has the Run wait for the time that the provider names, unless the CLI's own retries get through.
	awaitLimit
	// failRun ends the Run at once, with the fix.
	failRun
	// leaveToCLI passes the error on. The CLI may mend its request, as by compacting. If not, the Run fails.
	leaveToCLI
)

// errorKind matches an error by any of its statuses, names (a type or a code) or openings of the message.
type errorKind struct {
	statuses []int
	names    string
	openings []string
	treatment
	// fix is for failRun. It takes the cause, the key's variable and the Runtime's name.
	fix string
}

const (
	fixCredit = "the model provider's account has no credit left (%[1]s). Add credit, or put another key in %[2]s, then retry"
	fixSpend  = "the model provider's account has reached its spend limit (%[1]s). Raise that limit, or put another key in %[2]s, then retry"
	fixPlan   = "the plan of the key in %[2]s does not include this use (%[1]s). Change the plan or the key, then retry"
	fixKey    = "the model provider refused the key in %[2]s (%[1]s). Set %[2]s to a valid key that may use this model"
	fixURL    = "no model provider answers at its address (%[1]s). Check runtimes.%[3]s.base_url, and the runner's DNS, proxy and trusted certificates"
)

// errorKinds has the errors of Anthropic and OpenAI, in replies and within streams. The first match decides.
var errorKinds = []errorKind{
	{
		statuses: []int{402}, names: "billing_error insufficient_quota credit_balance_exhausted billing_not_active",
		openings: []string{"Your credit balance is too low"}, treatment: failRun, fix: fixCredit,
	},
	{
		names: "enforced_spend_limit_reached organization_spend_limit_exceeded project_spend_limit_exceeded " +
			"organization_usage_limit_exceeded billing_hard_limit_reached",
		openings: []string{"You have reached your specified"}, treatment: failRun, fix: fixSpend,
	},
	{names: "usage_not_included", treatment: failRun, fix: fixPlan},
	// The second is a 429 for more than a whole minute's allowance, which no wait would help.
	{names: "cyber_policy bio_policy", openings: []string{"Request too large"}, treatment: leaveToCLI},
	{statuses: []int{401, 403}, names: "authentication_error permission_error invalid_api_key", treatment: failRun, fix: fixKey},
	{statuses: []int{301, 302, 303, 307, 308, 405, 407, 501, 505}, names: wrongAddress, treatment: failRun, fix: fixURL},
	{statuses: []int{429}, names: "rate_limit_error rate_limit_exceeded usage_limit_reached", treatment: awaitLimit},
	{
		statuses: []int{408, 409, 500, 502, 503, 504, 529},
		names:    "server_is_overloaded slow_down policy_capacity_unavailable vector_store_timeout", treatment: rideOut,
	},
	{
		statuses: []int{400, 404, 413, 422},
		names: "invalid_request_error not_found_error request_too_large context_length_exceeded model_not_found invalid_prompt data_residency_mismatch " +
			"invalid_image invalid_image_format invalid_base64_image invalid_image_url invalid_image_mode image_too_large image_too_small image_parse_error " +
			"image_content_policy_violation image_file_too_large image_file_not_found empty_image_file unsupported_image_media_type failed_to_download_image",
		treatment: leaveToCLI,
	},
	{names: "overloaded_error api_error timeout_error server_error service_unavailable_error", treatment: rideOut},
}

// wrongAddress is the Gateway's own name for a connection that no retry would mend.
const wrongAddress = "wrong_address"

// refusal is an error of either provider. The resets are a subscription's, at OpenAI.
type refusal struct {
	Type    string `json:"type"`
	Code    string `json:"code"`
	Message string `json:"message"`
	Details struct {
		Code string `json:"error_code"`
	} `json:"details"`
	ResetsAt int64 `json:"resets_at"`
	ResetsIn int64 `json:"resets_in_seconds"`
}

// providerError is a failed call. Its status is 0 within a stream, and for a broken connection.
type providerError struct {
	refusal
	status int
	header http.Header
}

func (e *providerError) kind() errorKind {
	for _, kind := range errorKinds {
		named := func(name string) bool { return name == e.Type || name == e.Code || name == e.Details.Code }
		opens := func(opening string) bool { return strings.HasPrefix(e.Message, opening) }
		if slices.Contains(kind.statuses, e.status) || slices.ContainsFunc(strings.Fields(kind.names), named) || slices.ContainsFunc(kind.openings, opens) {
			return kind
		}
	}
	// An unknown error that blames the request would come again. Any other may pass, and waiting loses nothing.
	if e.status != 0 && e.status < http.StatusInternalServerError {
		return errorKind{treatment: leaveToCLI}
	}
	return errorKind{treatment: rideOut}
}

// cause is the error for a person.
func (e *providerError) cause(key string) string {
	said := withoutQuotedKey(fmt.Sprintf("%.1000s", cmp.Or(e.Message, e.Code, e.Type)), key)
	if e.status == 0 {
		return cmp.Or(said, "an error within its reply")
	}
	return strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", e.status, said), ": ")
}

// withoutQuotedKey drops words that start like the key. OpenAI quotes its two ends, which no redactor would know.
func withoutQuotedKey(message, key string) string {
	words := strings.Fields(message)
	for i, word := range words {
		if strings.Contains(word, key[:min(len(key), 6)]) {
			words[i] = "[key]"
		}
	}
	return strings.Join(words, " ")
}

// errorIn returns the error in a whole reply or in one event of a stream, if there is one.
func errorIn(reply *http.Response, data []byte) *providerError {
	failed := reply.StatusCode >= http.StatusMultipleChoices
	if !failed && !bytes.Contains(data, []byte(`"error"`)) && !bytes.Contains(data, []byte(`"response.failed"`)) {
		return nil
	}
	var body struct {
		refusal
		Error    refusal
		Response struct{ Error refusal }
	}
	// A field of an unexpected type is skipped, and a proxy's error may be no JSON at all.
	_ = json.Unmarshal(data, &body)
	found := &providerError{refusal: cmp.Or(body.Error, body.Response.Error, body.refusal), header: reply.Header}
	switch {
	case failed:
		found.status = reply.StatusCode
	case body.Type != "error" && body.Type != "response.failed" && body.Error == (refusal{}):
		return nil
	}
	return found
}

// connectionError stands for a call with no whole answer. An address that has answered before is not the wrong one.
func connectionError(host string, err error, answeredBefore bool) *providerError {
	broken := &providerError{refusal: refusal{Message: fmt.Sprintf("the connection to %s failed: %v", host, err)}}
	lookup, _ := errors.AsType[*net.DNSError](err)
	wrong := lookup != nil && lookup.IsNotFound || errors.As(err, new(*tls.CertificateVerificationError)) || errors.As(err, new(tls.RecordHeaderError))
	if wrong && !answeredBefore {
		broken.Code = wrongAddress
	}
	return broken
}
