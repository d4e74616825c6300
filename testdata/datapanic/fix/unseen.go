package fix

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/klog/v2"
)

type Turns struct {
	turn int
	Try  func(func(*corev1.Pod) error)
}

func (t *Turns) current() int { return t.turn }

func (t *Turns) next() string {
	t.turn++
	return strconv.Itoa(t.turn)
}

func (t *Turns) PassesARead(pod *corev1.Pod) error {
	klog.Info(t.current(), resource.MustParse(pod.Labels["size"]+t.next())) // want `is given cluster data`
	return nil
}

func HandedOn(pod *corev1.Pod) error {
	size := resource.MustParse(pod.Labels["size"]) // want `is given cluster data`
	klog.Info(size)
	return nil
}

func (t *Turns) HandsOn() { t.Try(HandedOn) }
