// Package guards panics under conditions that cluster data decides, and under
// conditions that only a bug can bring about.
package guards

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"log"
	"net"
	"os"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/testdata/datapanic/api"
)

func parseError(pod *corev1.Pod) int {
	n, err := strconv.Atoi(pod.Labels["shard"])
	if err != nil {
		panic(err) // want `cluster data can lead to a panic`
	}
	return n
}

func parseErrorOfOwnSetting(pod *corev1.Pod) int {
	n, err := strconv.Atoi(pod.Labels["shard"])
	if err != nil {
		return 0
	}
	shards, err := strconv.Atoi(os.Getenv("SHARDS"))
	if err != nil {
		panic(err)
	}
	return n % shards
}

func parseErrorOfServerField(pod *corev1.Pod) int {
	n, err := strconv.Atoi(pod.ResourceVersion)
	if err != nil {
		panic(err)
	}
	return n
}

func successReturnsFirst(pod *corev1.Pod) int {
	n, err := strconv.Atoi(pod.Labels["shard"])
	if err == nil {
		return n
	}
	log.Fatalf("shard: %v", err) // want `cluster data can lead to .log\.Fatalf.`
	return 0
}

func exitAfterLogging(svc *corev1.Service) net.IP {
	ip := net.ParseIP(svc.Annotations["address"])
	if ip == nil {
		klog.Error("bad address")
		os.Exit(1) // want `cluster data can lead to .os\.Exit.`
	}
	return ip
}

func errorOfCallOnObject(pod *corev1.Pod) string {
	key, err := cache.MetaNamespaceKeyFunc(pod)
	if err != nil {
		panic(err) // want `cluster data can lead to a panic`
	}
	return key
}

func errorThatTextCannotCause(pod *corev1.Pod) uint32 {
	raw, err := json.Marshal(map[string]string{"node": pod.Spec.NodeName})
	if err != nil {
		panic(err)
	}
	h := fnv.New32a()
	if _, err := h.Write(raw); err != nil {
		panic(err)
	}
	return h.Sum32()
}

func splitKey(pod *corev1.Pod) string {
	parts := strings.Split(pod.Namespace+"/"+pod.Name, "/")
	if len(parts) != 2 {
		panic("not a key")
	}
	return parts[1]
}

func splitAnnotation(pod *corev1.Pod) string {
	parts := strings.Split(pod.Annotations["owner"], "/")
	if len(parts) != 2 {
		panic("not a key") // want `cluster data can lead to a panic`
	}
	return parts[1]
}

func missingLabel(pod *corev1.Pod) string {
	zone, ok := pod.Labels["zone"]
	if !ok {
		klog.Fatalf("%s has no zone", pod.Name) // want `cluster data can lead to .klog\.Fatalf.`
	}
	return zone
}

func missingField(b *api.Backup) string {
	if b.Spec.Target == nil {
		panic("no target") // want `cluster data can lead to a panic`
	}
	return *b.Spec.Target
}

func missingObject(b *api.Backup) string {
	if b == nil {
		panic("no backup")
	}
	return b.Name
}

func fieldsDisagree(b *api.Backup) {
	if b.Spec.Min > b.Spec.Max {
		panic("empty range") // want `cluster data can lead to a panic`
	}
}

func copiesDisagree(cached, seen *corev1.Pod) {
	if cached.Spec.NodeName != seen.Spec.NodeName {
		panic("the cache is corrupt")
	}
}

func unknownString(b *api.Backup) int {
	switch b.Spec.Format {
	case "tar":
		return 1
	default:
		panic("unknown format") // want `cluster data can lead to a panic`
	}
}

func unknownUncheckedEnum(b *api.Backup) int {
	switch b.Spec.Cadence {
	case api.Hourly:
		return 1
	case api.Daily:
		return 24
	}
	panic("unknown cadence") // want `cluster data can lead to a panic`
}

func unknownCheckedEnum(b *api.Backup) int {
	switch b.Spec.Tier {
	case api.Hot:
		return 1
	case api.Cold:
		return 2
	}
	panic("unknown tier")
}

func forgottenValueOfCheckedEnum(b *api.Backup) int {
	switch b.Spec.Tier {
	case api.Hot:
		return 1
	}
	panic("unknown tier") // want `cluster data can lead to a panic`
}

func unknownValueOfCheckedField(b *api.Backup) int {
	switch b.Spec.Codec {
	case "zstd", "gzip":
		return 1
	default:
		panic("unknown codec")
	}
}

func unknownBuiltInEnum(pod *corev1.Pod) bool {
	switch pod.Spec.RestartPolicy {
	case corev1.RestartPolicyAlways, corev1.RestartPolicyOnFailure:
		return true
	case corev1.RestartPolicyNever:
		return false
	default:
		panic("unknown policy")
	}
}

type mode int

const (
	fast mode = iota
	slow
)

func modeOf(b *api.Backup) mode {
	if b.Spec.Max > 10 {
		return slow
	}
	return fast
}

func unknownOwnEnum(b *api.Backup) int {
	switch modeOf(b) {
	case fast:
		return 1
	case slow:
		return 2
	}
	panic("unreachable")
}

var encoders = map[string]func() string{"tar": func() string { return "tar" }}

func missingFromTable(b *api.Backup) string {
	encode, ok := encoders[b.Spec.Format]
	if !ok {
		panic("unknown format") // want `cluster data can lead to a panic`
	}
	return encode()
}

type ledger struct {
	placed map[string]bool
	closed bool
}

func (l *ledger) missingFromOwnState(pod *corev1.Pod) {
	if _, ok := l.placed[pod.Spec.NodeName]; !ok {
		panic("released before it was placed")
	}
}

func (l *ledger) add(pod *corev1.Pod) error {
	if l.placed[pod.Name] {
		return fmt.Errorf("%s is placed already", pod.Name)
	}
	l.placed[pod.Name] = true
	return nil
}

func (l *ledger) errorOfOwnState(pod *corev1.Pod) {
	delete(l.placed, pod.Name)
	if err := l.add(pod); err != nil {
		panic(err)
	}
}

func (l *ledger) ownStateUnderDataCondition(pod *corev1.Pod) {
	if pod.Spec.NodeName != "" {
		if l.closed {
			panic("used after Close")
		}
	}
}

func (l *ledger) stubAfterEarlyReturn(pod *corev1.Pod) {
	if pod.Spec.NodeName == "" {
		return
	}
	l.placed[pod.Name] = true
	panic("not implemented")
}

var errNoTarget = errors.New("no target")

func check(spec api.BackupSpec) error {
	if spec.Size == "" {
		return errNoTarget
	}
	return nil
}

func errorOfOwnCheck(b *api.Backup) {
	if err := check(b.Spec); err != nil {
		panic(err) // want `cluster data can lead to a panic`
	}
}

func wrongWatchedType(o client.Object) string {
	pod, ok := o.(*corev1.Pod)
	if !ok {
		panic(fmt.Sprintf("expected a Pod but got a %T", o))
	}
	return pod.Name
}

func recovered(pod *corev1.Pod) (n int, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
	}()
	if pod.Labels["shard"] == "" {
		panic("no shard")
	}
	return 1, nil
}

func exitIsNotRecovered(pod *corev1.Pod) {
	defer func() { _ = recover() }()
	if pod.Labels["shard"] == "" {
		klog.Exit("no shard") // want `cluster data can lead to .klog\.Exit.`
	}
}

func outOfBounds(pod *corev1.Pod, i int) string {
	if len(pod.Spec.Containers) > 0 && i >= len(pod.Spec.Containers) {
		panic("no such container")
	}
	return pod.Spec.Containers[i].Image
}

func unknownOwnState(b *api.Backup) int {
	if b.Status.Phase == "Done" {
		return 1
	}
	panic("unreachable")
}

func roundTrip(b *api.Backup) (spec api.BackupSpec) {
	raw, _ := json.Marshal(b.Spec)
	if err := json.Unmarshal([]byte(strings.ReplaceAll(string(raw), "$NAME", b.Name)), &spec); err != nil {
		panic(err)
	}
	return spec
}

func encodedWithoutRoot(b *api.Backup) []byte {
	raw, err := json.Marshal(b)
	if err != nil {
		panic(err)
	}
	return raw
}

type reference string

func (r reference) split() []string {
	parts := strings.Split(string(r), "/")
	if len(parts) != 2 {
		panic("not a reference")
	}
	return parts
}

func ownKey(pod *corev1.Pod) []string {
	return reference(pod.Namespace + "/" + pod.Spec.NodeName).split()
}

func nameInSelector(pod *corev1.Pod) labels.Selector {
	selector, err := labels.Parse("pod=" + pod.Name) // a name may be longer than a label's value
	if err != nil {
		panic(err) // want `cluster data can lead to a panic`
	}
	return selector
}

func namespaceInSelector(pod *corev1.Pod) labels.Selector {
	selector, err := labels.Parse("namespace=" + pod.Namespace)
	if err != nil {
		panic(err)
	}
	return selector
}

func restartOnPurpose(cm *corev1.ConfigMap) {
	if cm.Data["restart"] == "true" {
		os.Exit(0)
	}
}

func fatal(format string, args ...any) {
	klog.Errorf(format, args...)
	os.Exit(1)
}

func ownFatal(pod *corev1.Pod) {
	if os.Getenv("ZONE") == "" {
		fatal("no zone is set")
	}
	if pod.Labels["zone"] == "" {
		fatal("%s has no zone", pod.Name) // want `cluster data can lead to .os\.Exit.`
	}
}
