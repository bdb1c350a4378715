(* The divergence of an exponential family is a Bregman divergence, and what follows from that. *)
From Coq Require Import Lra.
From Verify Require Export Families.
Import ListNotations.
Open Scope R_scope.

(* x_s, and the gap G_s. *)
Definition between {d} (x0 x1 : vector d) (s : R) : vector d := add (scale (1 - s) x0) (scale s x1).
Definition jensen_gap (f : family) (x0 x1 : point f) (s : R) : R :=
  (1 - s) * D f x0 (between x0 x1 s) + s * D f x1 (between x0 x1 s).

Section Bregman.
  Variable f : family.
  Implicit Types (x y : point f) (xs : list (point f)).

  (** D is KL, and has Bregman form *)

  Theorem divergence_is_kl x y : mean_range f x -> mean_range f y ->
    core f x /\ has_finite_KL (P f x) (P f y) /\ D f x y = KL (P f x) (P f y).
  Proof. intros is_mean _. destruct (KL_is_D f x y is_mean). auto using mean_range_core. Qed.

  Lemma D_bregman x y : mean_range f y ->
    D f x y = conjugate f x - conjugate f y - dot (canonical f y) (subtract x y).
  Proof.
    intros is_mean. unfold D. rewrite (conjugate_at_mean f y is_mean), dot_subtract_r.
    unfold log_likelihood. ring.
  Qed.

  (* The last line is the claim. Those before it say that each of its terms has a value. *)
  Theorem divergence_is_bregman x y : core f x -> mean_range f y ->
    let bregman := conjugate f x - conjugate f y - dot (canonical f y) (subtract x y) in
    has_conjugate f x /\ core f y /\ has_conjugate f y /\
    (mean_range f x -> has_finite_KL (P f x) (P f y)) /\
    D f x y = bregman /\ (mean_range f x -> KL (P f x) (P f y) = bregman).
  Proof.
    intros inside is_mean bregman. unfold bregman. rewrite <- D_bregman by assumption.
    assert (has_conjugate f x) by eauto using core_has_conjugate, canonical_is_parameter.
    pose proof (KL_is_D f x y). pose proof (mean_range_core f y). pose proof (mean_has_conjugate f y). tauto.
  Qed.

  (** Samples *)

  (* The log likelihood is affine, so it sees a sample only through its average. *)
  Lemma total_D xs y :
    total (over xs (fun x => D f x y))
    = total (over xs (conjugate f)) - INR (length xs) * log_likelihood f (canonical f y) (average xs).
  Proof. unfold D. now rewrite total_minus, log_likelihood_total. Qed.

  Lemma total_D_by_average xs y : mean_range f (average xs) ->
    total (over xs (fun x => D f x y))
    = total (over xs (fun x => D f x (average xs))) + INR (length xs) * D f (average xs) y.
  Proof. intros is_mean. rewrite !total_D. unfold D. rewrite (conjugate_at_mean f _ is_mean). ring. Qed.

  Theorem bregman_identity m xs y :
    (1 <= m)%nat -> length xs = m -> xs <> [] -> each xs (core f) ->
    mean_range f y -> mean_range f (average xs) ->
    has_finite_KL (P f (average xs)) (P f y) /\
    total (over xs (fun x => D f x y))
    = total (over xs (fun x => D f x (average xs))) + INR m * KL (P f (average xs)) (P f y).
  Proof.
    intros _ <- _ _ _ is_mean. destruct (KL_is_D f _ y is_mean) as [finite ->]. auto using total_D_by_average.
  Qed.

  Lemma likelihood_ratio_is_exp x y : likelihood_ratio f x y = exp (- D f x y).
  Proof. unfold likelihood_ratio, D. rewrite <- exp_minus. f_equal. ring. Qed.

  Theorem posterior_factorization m xs y :
    (1 <= m)%nat -> length xs = m -> xs <> [] -> each xs (core f) ->
    mean_range f y -> mean_range f (average xs) ->
    core f (average xs) /\
    product (over xs (fun x => likelihood_ratio f x y))
    = exp (- INR m * D f (average xs) y) * product (over xs (fun x => exp (- D f x (average xs)))).
  Proof.
    intros _ <- _ _ _ is_mean. split; [now apply mean_range_core|].
    rewrite (product_ext _ _ _ (fun x _ => likelihood_ratio_is_exp x y)).
    rewrite !product_exp, !total_opp, <- exp_plus, total_D_by_average by assumption. f_equal. ring.
  Qed.

  (** Segments *)

  (* This holds wherever x_s lies, with the Jensen gap of the conjugate in the place of G_s. *)
  Lemma D_between x0 x1 s y :
    D f (between x0 x1 s) y
    = (1 - s) * D f x0 y + s * D f x1 y
      - ((1 - s) * conjugate f x0 + s * conjugate f x1 - conjugate f (between x0 x1 s)).
  Proof. unfold D, between. rewrite log_likelihood_between. ring. Qed.

  Lemma D_between_by_gap x0 x1 s y : mean_range f (between x0 x1 s) ->
    D f (between x0 x1 s) y = (1 - s) * D f x0 y + s * D f x1 y - jensen_gap f x0 x1 s.
  Proof.
    intros at_itself%D_self. rewrite D_between in at_itself. rewrite D_between. unfold jensen_gap. lra.
  Qed.

  Theorem weighted_bregman_identity x0 x1 y s :
    core f x0 -> core f x1 -> mean_range f y -> 0 < s < 1 -> mean_range f (between x0 x1 s) ->
    has_finite_KL (P f (between x0 x1 s)) (P f y) /\
    KL (P f (between x0 x1 s)) (P f y) = (1 - s) * D f x0 y + s * D f x1 y - jensen_gap f x0 x1 s.
  Proof.
    intros _ _ _ _ is_mean. destruct (KL_is_D f _ y is_mean) as [finite ->]. auto using D_between_by_gap.
  Qed.

  Theorem extension_divergence_bound x0 x1 y s :
    core f x0 -> core f x1 -> mean_range f y -> 0 < s < 1 -> mean_range f (between x0 x1 s) ->
    core f (between x0 x1 s) /\ D f (between x0 x1 s) y >= s * D f x1 y - jensen_gap f x0 x1 s.
  Proof.
    intros first _ is_mean share middle. split; [now apply mean_range_core|].
    rewrite D_between_by_gap by assumption. pose proof (D_nonneg f x0 y first is_mean). nra.
  Qed.

  Lemma jensen_gap_nonneg x0 x1 s :
    core f x0 -> core f x1 -> 0 <= s <= 1 -> mean_range f (between x0 x1 s) -> 0 <= jensen_gap f x0 x1 s.
  Proof. intros. apply Rplus_le_le_0_compat; apply Rmult_le_pos; (lra || now apply D_nonneg). Qed.

  (* G_s is a weighted mean of the two divergences, less D(x_s‖y). *)
  Lemma jensen_gap_le_max x0 x1 s y : 0 <= s <= 1 -> mean_range f (between x0 x1 s) -> mean_range f y ->
    jensen_gap f x0 x1 s <= Rmax (D f x0 y) (D f x1 y).
  Proof.
    intros share middle is_mean. pose proof (D_nonneg f _ y (mean_range_core f _ middle) is_mean) as rest.
    rewrite D_between_by_gap in rest by assumption.
    pose proof (Rmax_l (D f x0 y) (D f x1 y)). pose proof (Rmax_r (D f x0 y) (D f x1 y)). nra.
  Qed.

  (* [True] stands for "the bound at x_t is finite": D is a real number at a point of the core and a mean. *)
  Theorem jensen_gap_bound x0 x1 y s t :
    core f x0 -> core f x1 -> mean_range f y -> 0 < s < 1 -> 0 < t < 1 ->
    mean_range f (between x0 x1 s) -> mean_range f (between x0 x1 t) ->
    let gap := jensen_gap f x0 x1 s in
    (gap >= 0 /\ gap <= Rmax (D f x0 (between x0 x1 t)) (D f x1 (between x0 x1 t))) /\
    True /\ gap <= Rmax (D f x0 y) (D f x1 y).
  Proof.
    intros. assert (0 <= s <= 1) by lra. unfold gap. auto using Rle_ge, jensen_gap_nonneg, jensen_gap_le_max.
  Qed.
End Bregman.
