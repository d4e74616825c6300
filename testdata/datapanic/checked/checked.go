// Package checked parses in one function what another has checked, built or looked up.
package checked

import (
	"context"
	"encoding/json"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"example.com/testdata/datapanic/api"
)

func validate(backup *api.Backup) (errs field.ErrorList) {
	if _, err := resource.ParseQuantity(backup.Spec.Size); err != nil {
		errs = append(errs, field.Invalid(field.NewPath("size"), backup.Spec.Size, err.Error()))
	}
	return errs
}

func sync(ctx context.Context, backup *api.Backup) error {
	calledBeforeToo(backup)
	if errs := validate(backup); len(errs) > 0 {
		return errs.ToAggregate()
	}
	calledBeforeToo(backup)
	context.AfterFunc(ctx, func() { calledAfter(backup) })
	return nil
}

func calledBeforeToo(backup *api.Backup) {
	_ = resource.MustParse(backup.Spec.Size) // want `given cluster data in .backup.Spec.Size.`
}

func calledAfter(backup *api.Backup) {
	_ = resource.MustParse(backup.Spec.Size)
	_ = resource.MustParse(backup.Spec.Format) // want `given cluster data in .backup.Spec.Format.`
}

type scope struct{ backup *api.Backup }

func (s *scope) run() {
	if len(validate(s.backup)) == 0 {
		s.provision()
	}
}

func (s *scope) provision() {
	_ = resource.MustParse(s.backup.Spec.Size)
	_ = resource.MustParse(s.backup.Spec.Format) // want `given cluster data in .s.backup.Spec.Format.`
}

func process(backup *api.Backup) { (&scope{backup}).run() }

func checkedByAggregate(backup *api.Backup) {
	if validate(backup).ToAggregate() == nil {
		_ = resource.MustParse(backup.Spec.Size)
	}
}

func build(pod *corev1.Pod) {
	built(&api.Backup{Spec: api.BackupSpec{Size: "1Gi", Format: pod.Labels["size"]}})
}

func built(backup *api.Backup) {
	_ = resource.MustParse(backup.Spec.Size)
	_ = resource.MustParse(backup.Spec.Format) // want `given cluster data in .backup.Spec.Format.`
}

var sizes = map[string]string{"small": "1Gi", "large": "10Gi"}

func keyMayBeUnknown(backup *api.Backup) resource.Quantity {
	return resource.MustParse(sizes[backup.Spec.Size]) // want `given cluster data in .sizes\[backup.Spec.Size\].`
}

func keyIsKnown(backup *api.Backup) {
	if size, ok := sizes[backup.Spec.Size]; ok {
		_ = resource.MustParse(size)
	}
	if size := sizes[backup.Spec.Format]; size != "" {
		_ = resource.MustParse(size)
	}
}

func addressMayBeEmpty(pod *corev1.Pod) netip.Addr {
	return netip.MustParseAddr(pod.Status.PodIP) // want `given cluster data in .pod.Status.PodIP.`
}

func addressIsSet(pod *corev1.Pod) {
	if pod.Status.PodIP != "" {
		_ = netip.MustParseAddr(pod.Status.PodIP)
	}
	for _, address := range pod.Status.PodIPs {
		_ = netip.MustParseAddr(address.IP)
	}
}

// A Rollout has in its status what other clusters report.
type Rollout struct {
	metav1.TypeMeta
	metav1.ObjectMeta
	Status struct{ Reported *runtime.RawExtension }
}

func (r *Rollout) DeepCopyObject() runtime.Object { return new(*r) }

func rawInStatus(rollout *Rollout) float64 {
	var status map[string]any
	if json.Unmarshal(rollout.Status.Reported.Raw, &status) != nil {
		return 0
	}
	if ready, ok := status["ready"]; ok {
		return ready.(float64) // want `.ready. is asserted without a check but is unstructured content`
	}
	return 0
}
