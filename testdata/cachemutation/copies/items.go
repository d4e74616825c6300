package copies

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

func (c *controller) appendedItem() {
	pods, _ := c.pods.List(labels.Everything())
	n := len(pods)
	pods = append(pods, &corev1.Pod{})
	pods[n].Spec.NodeName = ""
	for _, pod := range pods[n:] {
		pod.Spec.NodeName = ""
	}
}

func (c *controller) everyItemBesideAppended() {
	pods, _ := c.pods.List(labels.Everything())
	pods = append(pods, &corev1.Pod{})
	for i := range pods {
		pods[i].Spec.NodeName = "" // want `^.pods\[i\]. shares .* write to .Spec.NodeName.`
	}
}

func (c *controller) partOfAppendedItem() []corev1.Container {
	pod, _ := c.pods.Get("a")
	containers := append([]corev1.Container{}, pod.Spec.Containers...)
	containers = append(containers, corev1.Container{Env: make([]corev1.EnvVar, 1)})
	containers[len(containers)-1].Env[0].Name = "ZONE"
	return containers
}

func (c *controller) secondOfArray() {
	pod, _ := c.pods.Get("a")
	pair := [2]*corev1.Pod{pod, pod.DeepCopy()}
	pair[1].Spec.NodeName = ""
}

func (c *controller) entriesBesideInserted(name string) {
	pod, _ := c.pods.Get("a")
	byName := map[string]*corev1.Pod{pod.Name: pod}
	byName[name] = &corev1.Pod{}
	byName[name].Spec.Hostname = name
	for _, each := range byName {
		each.Spec.NodeName = "" // want `^.each. shares .* write to .Spec.NodeName.`
	}
}

func (c *controller) replacedByShallowCopies() {
	pods, _ := c.pods.List(labels.Everything())
	for i := range pods {
		shallow := *pods[i]
		pods[i] = &shallow
	}
	for _, pod := range pods {
		pod.Spec.NodeName = ""
	}
}

func (c *controller) onlyGapsFilled() {
	pods, _ := c.pods.List(labels.Everything())
	for i := range pods {
		if pods[i] == nil {
			pods[i] = &corev1.Pod{}
		}
	}
	for _, pod := range pods {
		pod.Spec.NodeName = "" // want `^.pod. shares .* write to .Spec.NodeName.`
	}
}

func (c *controller) getOrNew() *corev1.Pod {
	if pod, err := c.pods.Get("a"); err == nil {
		return pod
	}
	return &corev1.Pod{}
}

func (c *controller) changedOnlyIfUnstored() {
	pod := c.getOrNew()
	if pod.ResourceVersion == "" {
		pod.Spec.NodeName = ""
	}
	if pod.CreationTimestamp.IsZero() {
		pod.Spec.Hostname = ""
	}
	defaultIfNew(pod)
}

func defaultIfNew(pod *corev1.Pod) {
	if len(pod.GetUID()) == 0 {
		pod.Spec.Subdomain = ""
	}
}

func (c *controller) changedOnlyIfStored() {
	if pod := c.getOrNew(); pod.ResourceVersion != "" {
		pod.Spec.NodeName = "" // want `^.pod. shares .* write to .Spec.NodeName.`
	}
}
