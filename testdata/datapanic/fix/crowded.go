package fix

import corev1 "k8s.io/api/core/v1"

// Crowded has one finding more than a run fixes. The next run fixes that.
func Crowded(pod *corev1.Pod) error {
	switch pod.Labels["tier"] {
	case "a":
		panic("tier a is gone") // want `can lead to a panic`
	case "b":
		panic("tier b is gone") // want `can lead to a panic`
	case "c":
		panic("tier c is gone") // want `can lead to a panic`
	case "d":
		panic("tier d is gone") // want `can lead to a panic`
	case "e":
		panic("tier e is gone") // want `can lead to a panic`
	case "f":
		panic("tier f is gone") // want `can lead to a panic`
	case "g":
		panic("tier g is gone") // want `can lead to a panic`
	case "h":
		panic("tier h is gone") // want `can lead to a panic`
	case "i":
		panic("tier i is gone") // want `can lead to a panic`
	case "j":
		panic("tier j is gone") // want `can lead to a panic`
	case "k":
		panic("tier k is gone") // want `can lead to a panic`
	case "l":
		panic("tier l is gone") // want `can lead to a panic`
	case "m":
		panic("tier m is gone") // want `can lead to a panic`
	case "n":
		panic("tier n is gone") // want `can lead to a panic`
	case "o":
		panic("tier o is gone") // want `can lead to a panic`
	case "p":
		panic("tier p is gone") // want `can lead to a panic`
	case "q":
		panic("tier q is gone") // want `can lead to a panic`
	case "r":
		panic("tier r is gone") // want `can lead to a panic`
	case "s":
		panic("tier s is gone") // want `can lead to a panic`
	case "t":
		panic("tier t is gone") // want `can lead to a panic`
	case "u":
		panic("tier u is gone") // want `can lead to a panic`
	}
	return nil
}
