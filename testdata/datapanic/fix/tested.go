package fix

import (
	"encoding/json"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/klog/v2"
)

func PanicIsTested(pod *corev1.Pod) (resource.Quantity, error) {
	return resource.MustParse(pod.Labels["size"]), nil // want `is given cluster data`
}

func PanicIsRuledOut(pod *corev1.Pod) (resource.Quantity, error) {
	return resource.MustParse(pod.Labels["size"]), nil // want `is given cluster data`
}

// mustZone panics if the pod is in no zone.
func mustZone(pod *corev1.Pod) string {
	if pod.Labels["zone"] == "" {
		panic("the pod has no zone") // want `cluster data can lead to a panic`
	}
	return pod.Labels["zone"]
}

func mustRank(text string) int {
	rank, err := strconv.Atoi(text)
	if err != nil {
		panic(err) // want `cluster data can lead to a panic`
	}
	return rank
}

// TotalWeight skips the pods that it cannot read.
func TotalWeight(pods []*corev1.Pod) (total float64) {
	for _, pod := range pods {
		var hints map[string]any
		if err := json.Unmarshal([]byte(pod.Annotations["hints"]), &hints); err != nil {
			klog.ErrorS(err, "Cannot read the hints", "pod", pod.Name)
			continue
		}
		total += hints["weight"].(float64) // want `is unstructured content`
	}
	return total
}

func ZoneOrError(pod *corev1.Pod) (string, error) {
	return mustZone(pod), nil
}

func NestedInCondition(pod *corev1.Pod) (bool, error) {
	var hints map[string]any
	if err := json.Unmarshal([]byte(pod.Annotations["hints"]), &hints); err != nil {
		return false, err
	}
	if len(hints) > 0 && hints["owner"].(map[string]any)["name"].(string) == "root" && hints["pinned"].(bool) { // want `owner.* is unstructured content` `pinned.* is unstructured content`
		return true, nil
	}
	return false, nil
}
