package fix

import (
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/klog/v2"
)

func mustWeight(pod *corev1.Pod) (weight int) {
	weight, err := strconv.Atoi(pod.Labels["weight"])
	if err != nil {
		panic(err) // want `cluster data can lead to a panic`
	}
	return
}

func blankResult(pod *corev1.Pod) (_ bool, size resource.Quantity) {
	size = resource.MustParse(pod.Labels["size"]) // want `Weigh → blankResult`
	return
}

func mustPeriod(text string) time.Duration {
	period, err := time.ParseDuration(text)
	if err != nil {
		panic(err) // want `cluster data can lead to a panic`
	}
	return period
}

type Sizer struct{ seen map[string]bool }

// After an error the next try would find the mark, and do nothing.
func (s *Sizer) MarksFirst(pod *corev1.Pod) error {
	if s.seen[pod.Name] {
		return nil
	}
	s.seen[pod.Name] = true
	klog.Info(resource.MustParse(pod.Labels["size"])) // want `is given cluster data in .pod`
	return nil
}

var defaultPeriod = mustPeriod("1m")

func Weigh(pod *corev1.Pod) error {
	klog.Info(mustWeight(pod))
	klog.Info(blankResult(pod))
	klog.Info(mustPeriod(pod.Labels["period"]), defaultPeriod)
	return nil
}
