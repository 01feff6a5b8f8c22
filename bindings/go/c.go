package placement

/*
#cgo pkg-config: placement-c
#include <placement/placement.h>
#include <stdint.h>
*/
import "C"

import (
	"encoding/json"
	"unsafe"
)

// Version returns the version of the C library that is loaded, such as "0.1.0".
func Version() string { return C.GoString(C.placement_version()) }

type handle = C.placement_scheduler_t

// An operation calls one function of the C API.
type operation func(h *handle, input, options text, reply **C.placement_reply_t) C.int

// A text lends a slice to C for the length of a call.
type text struct {
	data   *C.char
	length C.size_t
}

func lend(bytes []byte) text {
	if len(bytes) == 0 {
		return text{}
	}
	return text{(*C.char)(unsafe.Pointer(&bytes[0])), C.size_t(len(bytes))}
}

func errorOf(code C.int) error {
	switch code {
	case C.PLACEMENT_INVALID:
		return ErrInvalid
	case C.PLACEMENT_NOT_FOUND:
		return ErrNotFound
	case C.PLACEMENT_CONFLICT:
		return ErrConflict
	case C.PLACEMENT_TOO_LARGE:
		return ErrTooLarge
	case C.PLACEMENT_CANCELLED:
		return errStopped
	default:
		return ErrInternal
	}
}

// take decodes a reply into result, or returns its error, and frees it.
func take(code C.int, reply *C.placement_reply_t, result any) error {
	defer C.placement_reply_free(reply)
	var length C.size_t
	data := C.placement_reply_json(reply, &length)
	body := unsafe.Slice((*byte)(unsafe.Pointer(data)), length)
	if code != C.PLACEMENT_OK {
		return newRefusal(errorOf(code), body)
	}
	return json.Unmarshal(body, result) // It copies all that it keeps.
}

func openHandle(options []byte, result any) (*handle, error) {
	var h *handle
	var reply *C.placement_reply_t
	lent := lend(options)
	code := C.placement_open(lent.data, lent.length, &h, &reply)
	if err := take(code, reply, result); err != nil {
		closeHandle(h)
		return nil, err
	}
	return h, nil
}

func closeHandle(h *handle) { C.placement_close(h) }

func (op operation) run(h *handle, input, options []byte, result any) error {
	var reply *C.placement_reply_t
	code := op(h, lend(input), lend(options), &reply)
	return take(code, reply, result)
}

// stoppable returns a handle of its own on the same scheduler, or nil if there is no memory.
func stoppable(h *handle) *handle { return C.placement_stoppable(h) }

func stopHandle(h *handle) { C.placement_stop(h) }

func opWhatIf(h *handle, in, o text, reply **C.placement_reply_t) C.int {
	return C.placement_whatif(h, in.data, in.length, o.data, o.length, nil, nil, reply)
}

func opCapacity(h *handle, in, o text, reply **C.placement_reply_t) C.int {
	return C.placement_capacity(h, in.data, in.length, o.data, o.length, reply)
}

func opRightsize(h *handle, _, o text, reply **C.placement_reply_t) C.int {
	return C.placement_rightsize(h, o.data, o.length, reply)
}

func opApply(h *handle, in, o text, reply **C.placement_reply_t) C.int {
	return C.placement_apply(h, in.data, in.length, o.data, o.length, reply)
}

func opDelete(h *handle, in, o text, reply **C.placement_reply_t) C.int {
	return C.placement_delete(h, in.data, in.length, o.data, o.length, reply)
}

func opReplace(h *handle, in, o text, reply **C.placement_reply_t) C.int {
	return C.placement_replace(h, in.data, in.length, o.data, o.length, reply)
}

func opDescribe(h *handle, _, o text, reply **C.placement_reply_t) C.int {
	return C.placement_describe(h, o.data, o.length, reply)
}

func opRebuild(h *handle, _, o text, reply **C.placement_reply_t) C.int {
	return C.placement_rebuild(h, o.data, o.length, reply)
}

func opDecide(h *handle, in, o text, reply **C.placement_reply_t) C.int {
	return C.placement_decide(h, in.data, in.length, o.data, o.length, reply)
}

func opDecideBatch(h *handle, in, o text, reply **C.placement_reply_t) C.int {
	return C.placement_decide_batch(h, in.data, in.length, o.data, o.length, reply)
}

func opReserve(h *handle, in, o text, reply **C.placement_reply_t) C.int {
	return C.placement_reserve(h, in.data, in.length, o.data, o.length, reply)
}

func opReserveBatch(h *handle, in, o text, reply **C.placement_reply_t) C.int {
	return C.placement_reserve_batch(h, in.data, in.length, o.data, o.length, reply)
}

func opFind(h *handle, in, o text, reply **C.placement_reply_t) C.int {
	return C.placement_find(h, in.data, in.length, o.data, o.length, reply)
}

func opConfirm(h *handle, in, o text, reply **C.placement_reply_t) C.int {
	return C.placement_confirm(h, in.data, in.length, o.data, o.length, reply)
}

func opRelease(h *handle, in, o text, reply **C.placement_reply_t) C.int {
	return C.placement_release(h, in.data, in.length, o.data, o.length, reply)
}

func opAllow(h *handle, in, o text, reply **C.placement_reply_t) C.int {
	return C.placement_allow(h, in.data, in.length, o.data, o.length, reply)
}

func opReject(h *handle, in, o text, reply **C.placement_reply_t) C.int {
	return C.placement_reject(h, in.data, in.length, o.data, o.length, reply)
}

func opReservations(h *handle, _, o text, reply **C.placement_reply_t) C.int {
	return C.placement_reservations(h, o.data, o.length, reply)
}

func opWaiting(h *handle, _, o text, reply **C.placement_reply_t) C.int {
	return C.placement_waiting(h, o.data, o.length, reply)
}
