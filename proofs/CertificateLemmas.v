(* The lemmas that a proof certificate may use. Each is a row of verify/prove/checker/lemmas.py. *)
From Coq Require Import Reals Lra Lia ClassicalEpsilon.
From Verify Require Export CertificateSteps.
Open Scope R_scope.

(** Exponentials and logarithms *)

Lemma exp_positive u : 0 < exp u. Proof. apply exp_pos. Qed.
Lemma exp_zero : exp 0 = 1. Proof. apply exp_0. Qed.
Lemma exp_sum u v : exp (u + v) = exp u * exp v. Proof. apply exp_plus. Qed.
Lemma exp_multiple u k : exp (IZR k * u) = powerRZ (exp u) k.
Proof. rewrite powerRZ_Rpower by apply exp_pos. unfold Rpower. now rewrite ln_exp. Qed.
Lemma exp_tangent u : 1 + u <= exp u. Proof. apply exp_ineq1_le. Qed.
Lemma exp_strict_tangent u : u <> 0 -> 1 + u < exp u. Proof. apply exp_ineq1. Qed.
Lemma exp_rises u v : u < v -> exp u < exp v. Proof. apply exp_increasing. Qed.
Lemma exp_monotone u v : u <= v -> exp u <= exp v. Proof. intros [| ->]; auto using Rlt_le, exp_increasing, Rle_refl. Qed.
Lemma exp_of_log u : 0 < u -> exp (ln u) = u. Proof. apply exp_ln. Qed.
Lemma log_of_exp u : ln (exp u) = u. Proof. apply ln_exp. Qed.
Lemma log_one : ln 1 = 0. Proof. apply ln_1. Qed.
Lemma log_product u v : 0 < u -> 0 < v -> ln (u * v) = ln u + ln v. Proof. apply ln_mult. Qed.
Lemma log_quotient u v : 0 < u -> 0 < v -> ln (u / v) = ln u - ln v.
Proof. intros. unfold Rdiv. now rewrite ln_mult, ln_Rinv by auto using Rinv_0_lt_compat. Qed.
Lemma log_power u k : 0 < u -> ln (powerRZ u k) = IZR k * ln u.
Proof. intros. rewrite powerRZ_Rpower by assumption. apply ln_exp. Qed.
Lemma log_tangent u : 0 < u -> ln u <= u - 1.
Proof. intros P. pose proof (exp_ineq1_le (ln u)) as H. rewrite exp_ln in H; lra. Qed.
Lemma log_strict_tangent u : 0 < u -> u <> 1 -> ln u < u - 1.
Proof. intros P N. pose proof (exp_ineq1 _ (ln_neq_0 u N P)) as H. rewrite exp_ln in H; lra. Qed.
Lemma log_rises u v : 0 < u -> u < v -> ln u < ln v. Proof. apply ln_increasing. Qed.
Lemma log_monotone u v : 0 < u -> u <= v -> ln u <= ln v.
Proof. intros ? [| ->]; auto using Rlt_le, ln_increasing, Rle_refl. Qed.
Lemma log_positive u : 1 < u -> 0 < ln u. Proof. rewrite <- ln_1. apply ln_increasing, Rlt_0_1. Qed.
Lemma log_negative u : 0 < u -> u < 1 -> ln u < 0. Proof. rewrite <- ln_1 at 2. apply ln_increasing. Qed.

(** Roots and powers *)

Lemma sqrt_not_negative u : 0 <= sqrt u. Proof. apply sqrt_pos. Qed.
Lemma sqrt_positive u : 0 < u -> 0 < sqrt u. Proof. apply sqrt_lt_R0. Qed.
Lemma sqrt_squared u : 0 <= u -> sqrt u ^ 2 = u. Proof. apply pow2_sqrt. Qed.
Lemma sqrt_product u v : 0 <= u -> 0 <= v -> sqrt (u * v) = sqrt u * sqrt v. Proof. apply sqrt_mult. Qed.
Lemma sqrt_of_square u : sqrt (u ^ 2) = Rabs u. Proof. rewrite <- Rsqr_pow2. apply sqrt_Rsqr_abs. Qed.
Lemma sqrt_by_exp u : 0 < u -> sqrt u = exp (ln u / 2).
Proof. intros. rewrite <- Rpower_sqrt by assumption. unfold Rpower. f_equal. lra. Qed.
Lemma power_positive u v : 0 < u -> 0 < Rpower u v. Proof. intros. apply exp_pos. Qed.
Lemma power_by_exp u v : 0 < u -> Rpower u v = exp (v * ln u). Proof. reflexivity. Qed.
Lemma power_as_root u v k m : 0 < u -> v * IZR k = IZR m -> powerRZ (Rpower u v) k = powerRZ u m.
Proof. intros P E. now rewrite !powerRZ_Rpower, Rpower_mult, E by auto using power_positive. Qed.
Lemma power_order u v k : 0 < IZR k -> 0 <= v -> powerRZ u k <= powerRZ v k -> 0 <= u -> u <= v.
Proof.
  intros K%lt_IZR V H _. apply Rnot_lt_le. intros L. apply (Rle_not_lt _ _ H). destruct k as [| k |]; try lia. simpl.
  destruct (Pos2Nat.is_succ k) as [n ->]. apply (Rle_lt_trans _ (v * u ^ n)).
  - apply Rmult_le_compat_l, pow_incr; lra.
  - apply Rmult_lt_compat_r; [apply pow_lt |]; lra.
Qed.

(** Functions by cases *)

Lemma abs_not_negative u : 0 <= Rabs u. Proof. apply Rabs_pos. Qed.
Lemma abs_above u : 0 <= u -> Rabs u = u. Proof. apply Rabs_pos_eq. Qed.
Lemma abs_below u : u <= 0 -> Rabs u = - u. Proof. apply Rabs_left1. Qed.
Lemma min_first u v : u <= v -> Rmin u v = u. Proof. apply Rmin_left. Qed.
Lemma min_second u v : v <= u -> Rmin u v = v. Proof. apply Rmin_right. Qed.
Lemma max_first u v : v <= u -> Rmax u v = u. Proof. apply Rmax_left. Qed.
Lemma max_second u v : u <= v -> Rmax u v = v. Proof. apply Rmax_right. Qed.
(* The left sides are [when P u v] of Definitions.v. *)
Lemma if_true (P : Prop) (u v : R) : P -> (if excluded_middle_informative P then u else v) = u.
Proof. now destruct excluded_middle_informative. Qed.
Lemma if_false (P : Prop) (u v : R) : ~ P -> (if excluded_middle_informative P then u else v) = v.
Proof. now destruct excluded_middle_informative. Qed.
Lemma floor_bounds u : IZR (Int_part u) <= u /\ u < IZR (Int_part u) + 1.
Proof. pose proof (base_Int_part u). lra. Qed.
Lemma integer_gap u v : IZR (Int_part u) = u -> IZR (Int_part v) = v -> u < v -> u + 1 <= v.
Proof. intros <- <- L%lt_IZR. rewrite <- plus_IZR. apply IZR_le. lia. Qed.

(** Trigonometric and hyperbolic functions *)

Lemma pi_bounds : 3 < PI /\ PI <= 4. Proof. pose proof PI2_3_2. pose proof PI_4. lra. Qed.
Lemma sin_cos_squares u : sin u ^ 2 + cos u ^ 2 = 1. Proof. rewrite <- !Rsqr_pow2. apply sin2_cos2. Qed.
Lemma sin_bounds u : -1 <= sin u /\ sin u <= 1. Proof. apply SIN_bound. Qed.
Lemma cos_bounds u : -1 <= cos u /\ cos u <= 1. Proof. apply COS_bound. Qed.
Lemma sin_zero : sin 0 = 0. Proof. apply sin_0. Qed.
Lemma cos_zero : cos 0 = 1. Proof. apply cos_0. Qed.
Lemma atan_zero : atan 0 = 0. Proof. apply atan_0. Qed.
Lemma atan_one : atan 1 = PI / 4. Proof. apply atan_1. Qed.
Lemma atan_bounds u : - PI / 2 < atan u /\ atan u < PI / 2. Proof. apply atan_bound. Qed.
Lemma sin_right_angle : sin (PI / 2) = 1. Proof. apply sin_PI2. Qed.
Lemma cos_right_angle : cos (PI / 2) = 0. Proof. apply cos_PI2. Qed.
Lemma sin_of_negative u : sin (- u) = - sin u. Proof. apply sin_neg. Qed.
Lemma cos_of_negative u : cos (- u) = cos u. Proof. apply cos_neg. Qed.
Lemma sin_sum u v : sin (u + v) = sin u * cos v + cos u * sin v. Proof. apply sin_plus. Qed.
Lemma cos_sum u v : cos (u + v) = cos u * cos v - sin u * sin v. Proof. apply cos_plus. Qed.
Lemma sin_opposite u : sin (- u) = - sin u. Proof. apply sin_neg. Qed.
Lemma cos_opposite u : cos (- u) = cos u. Proof. apply cos_neg. Qed.
Lemma sin_half_pi : sin (PI / 2) = 1. Proof. apply sin_PI2. Qed.
Lemma cos_half_pi : cos (PI / 2) = 0. Proof. apply cos_PI2. Qed.
Lemma sin_positive u : 0 < u -> u < PI -> 0 < sin u. Proof. apply sin_gt_0. Qed.
Lemma sin_not_negative u : 0 <= u -> u <= PI -> 0 <= sin u. Proof. apply sin_ge_0. Qed.
Lemma cos_positive u : - PI < 2 * u -> 2 * u < PI -> 0 < cos u. Proof. intros. apply cos_gt_0; lra. Qed.
Lemma sinh_by_exp u : sinh u = (exp u - exp (- u)) / 2. Proof. reflexivity. Qed.
Lemma cosh_by_exp u : cosh u = (exp u + exp (- u)) / 2. Proof. reflexivity. Qed.
Lemma cosh_positive u : 0 < cosh u. Proof. unfold cosh. pose proof (exp_pos u). pose proof (exp_pos (- u)). lra. Qed.
Lemma tanh_as_quotient u : tanh u = sinh u / cosh u. Proof. reflexivity. Qed.
