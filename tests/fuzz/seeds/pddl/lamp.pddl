(define (domain lamp) (:predicates (on))
  (:action press :parameters () :precondition (not (on)) :effect (on)))
(define (problem dark) (:domain lamp) (:init) (:goal (on))) ; one step
