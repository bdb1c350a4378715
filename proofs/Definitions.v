(* What each model call of a claim means. Every generated statement is written in these terms.

   [Integral T] is integration against a measure on T. Lebesgue.v shows that every measure gives one.
   Coq's functions are total, so beside each quantity stands the condition that it has a value. *)
From Coq Require Export Reals List.
From Coq Require Import ClassicalEpsilon.
From Verify Require Export Integral.
Import ListNotations.
Open Scope R_scope.

(** Sums, products and vectors *)

Definition over {A B : Type} (items : list A) (f : A -> B) : list B := map f items.
Definition each {A : Type} (items : list A) (P : A -> Prop) : Prop := forall a, In a items -> P a.
Definition total : list R -> R := fold_right Rplus 0.
Definition product : list R -> R := fold_right Rmult 1.
Definition all_of : list Prop -> Prop := fold_right and True.
Definition when (P : Prop) (a b : R) : R := if excluded_middle_informative P then a else b.
Definition supremum (values : R -> Prop) : R := epsilon (inhabits 0) (is_lub values).

Definition vector (d : nat) : Type := Fin.t d -> R.
Fixpoint axes (d : nat) : list (Fin.t d) := match d with O => [] | S e => Fin.F1 :: map Fin.FS (axes e) end.
Definition dot {d} (u v : vector d) : R := total (over (axes d) (fun k => u k * v k)).
Definition add {d} (u v : vector d) : vector d := fun k => u k + v k.
Definition subtract {d} (u v : vector d) : vector d := fun k => u k - v k.
Definition scale {d} (c : R) (v : vector d) : vector d := fun k => c * v k.
Definition vector_total {d} (xs : list (vector d)) : vector d := fun k => total (over xs (fun x => x k)).
Definition average {d} (xs : list (vector d)) : vector d := scale (/ INR (length xs)) (vector_total xs).

(** Measures. Each is given by its density against the reference measure of its space.
    Any one measure is its own reference, with density 1. *)

Record space : Type := { outcome : Type; reference : Integral outcome }.
Definition measure (S : space) : Type := outcome S -> R.

Section Measures.
  Context {S : space}.
  Implicit Types (nu pi : measure S) (g loss : outcome S -> R).

  Definition density nu (t : outcome S) : R := nu t.
  Definition integrate nu g : R := integral (reference S) (fun t => nu t * g t).
  Definition is_integrable nu g : Prop := integrable (reference S) (fun t => nu t * g t).
  Definition mass nu : R := integrate nu (fun _ => 1).
  Definition has_finite_mass nu : Prop := is_integrable nu (fun _ => 1).
  Definition reweighted nu g : measure S := fun t => nu t * exp (g t).
  Definition everywhere nu (P : outcome S -> Prop) : Prop := forall t, nu t <> 0 -> P t.

  Definition is_measure nu : Prop := measurable (reference S) nu /\ forall t, 0 <= nu t.
  Definition is_probability nu : Prop := is_measure nu /\ has_finite_mass nu /\ mass nu = 1.
  Definition is_loss loss : Prop := measurable (reference S) loss.
  Definition is_event g : Prop := measurable (reference S) g /\ forall t, g t = 0 \/ g t = 1.
  Definition is_dominated nu pi : Prop := forall t, pi t = 0 -> nu t = 0.
  Definition differ nu pi : Prop := ~ almost_everywhere (reference S) (fun t => nu t = pi t).

  (* dν/dπ, and KL(ν‖π) = ∫ log(dν/dπ) dν. *)
  Definition radon_nikodym nu pi (t : outcome S) : R := when (pi t = 0) 0 (nu t / pi t).
  Definition KL nu pi : R := integrate nu (fun t => ln (radon_nikodym nu pi t)).
  Definition has_finite_KL nu pi : Prop :=
    is_dominated nu pi /\ is_integrable nu (fun t => ln (radon_nikodym nu pi t)).

  (** Generalized Bayes *)

  (* Z = ∫ exp(−w·loss) dπ, and J(ν) = w·E_ν[loss] + KL(ν‖π). *)
  Definition normalizer pi loss (w : R) : R := integrate pi (fun t => exp (- w * loss t)).
  Definition has_normalizer pi loss (w : R) : Prop := is_integrable pi (fun t => exp (- w * loss t)).
  Definition J nu pi loss (w : R) : R := w * integrate nu loss + KL nu pi.

  (* The update is q = g·π, with the factor g = exp(−w·loss)/Z. *)
  Record update : Type := tempered { before : measure S; loss_of : outcome S -> R; temperature : R }.
  Definition normalizer_of (u : update) : R := normalizer (before u) (loss_of u) (temperature u).
  Definition has_update (u : update) : Prop :=
    has_normalizer (before u) (loss_of u) (temperature u) /\ 0 < normalizer_of u.
  Definition factor (u : update) (t : outcome S) : R := exp (- temperature u * loss_of u t) / normalizer_of u.
  Definition after (u : update) : measure S := fun t => before u t * factor u t.

  (* π₁, ..., πₙ, each the update of the one before. *)
  Fixpoint sequential_updates pi (losses : list (outcome S -> R)) (w : R) : list update :=
    match losses with
    | [] => []
    | loss :: later => tempered pi loss w :: sequential_updates (after (tempered pi loss w)) later w
    end.
  Definition have_normalizers pi losses (w : R) : Prop :=
    each (sequential_updates pi losses w) (fun u => has_normalizer (before u) (loss_of u) w).
  Definition cumulative_loss (losses : list (outcome S -> R)) (t : outcome S) : R :=
    total (over losses (fun loss => loss t)).
End Measures.

Arguments update : clear implicits.
Coercion after : update >-> measure.

(** Exponential families. The base measure is the reference of [sample], and may be infinite. *)

Record family : Type := {
  sample : space;
  dimension : nat;
  statistic : outcome sample -> vector dimension;
  statistic_measurable : forall k, measurable (reference sample) (fun t => statistic t k);
  (* The log of the base's own mass or density at an observation. It enters only the regret. *)
  log_base : vector dimension -> R
}.
Notation point f := (vector (dimension f)).

Section Family.
  Variable f : family.
  Implicit Types (b x y : point f).

  (* Z(b) = ∫ exp(b·t) dP₀(t), and A = log Z. *)
  Definition base : measure (sample f) := fun _ => 1.
  Definition partition b : R := integrate base (fun t => exp (dot b (statistic f t))).
  Definition is_parameter b : Prop :=
    is_integrable base (fun t => exp (dot b (statistic f t))) /\ 0 < partition b.
  Definition log_partition b : R := ln (partition b).
  Definition log_likelihood b x : R := dot b x - log_partition b.
  Definition member b : measure (sample f) := fun t => exp (log_likelihood b (statistic f t)).

  Definition has_mean (law : measure (sample f)) : Prop := forall k, is_integrable law (fun t => statistic f t k).
  Definition mean_of (law : measure (sample f)) : point f := fun k => integrate law (fun t => statistic f t k).
  Definition is_parameter_of y b : Prop := is_parameter b /\ has_mean (member b) /\ mean_of (member b) = y.
  Definition mean_range y : Prop := exists b, is_parameter_of y b.
  (* b(y), and the member Pʸ. *)
  Definition canonical y : point f := epsilon (inhabits (fun _ => 0)) (is_parameter_of y).
  Definition P y : measure (sample f) := member (canonical y).

  (* The convex core: the means of the laws at a finite divergence from the base. *)
  Definition core x : Prop :=
    exists law, is_probability law /\ has_finite_KL law base /\ has_mean law /\ mean_of law = x.
  (* Its relative interior: a hyperplane that supports the core at x holds the whole core. *)
  Definition core_interior x : Prop :=
    core x /\ forall b, (forall y, core y -> dot b y <= dot b x) -> forall y, core y -> dot b y = dot b x.

  (* A*(x), the greatest log likelihood of data that average x. *)
  Definition log_likelihoods x (v : R) : Prop := exists b, is_parameter b /\ v = log_likelihood b x.
  Definition conjugate x : R := supremum (log_likelihoods x).
  Definition has_conjugate x : Prop := exists v, is_lub (log_likelihoods x) v.

  (* D(x‖y) is the log of the greatest likelihood ratio against Pʸ, so x may lie on the boundary of the core.
     For x in the mean range it is KL(Pˣ‖Pʸ): that is the claim divergence-is-kl. *)
  Definition D x y : R := conjugate x - log_likelihood (canonical y) x.
  Definition likelihood_ratio x y : R := exp (log_likelihood (canonical y) x) / exp (conjugate x).

  (* log Pʸ(xⁿ), and the regret of a code that gives xⁿ the probability q. *)
  Definition sequence_log_likelihood (xs : list (point f)) y : R :=
    total (over xs (fun x => log_likelihood (canonical y) x + log_base f x)).
  Definition regret (xs : list (point f)) (q : R) : R :=
    INR (length xs) * conjugate (average xs) + total (over xs (log_base f)) - ln q.
End Family.

(** Priors, proper or not, are measures on the mean range. *)

Record mean (f : family) : Type := { coordinates :> point f; is_mean : mean_range f coordinates }.
Record prior_space : Type := {
  members : family;
  on_means : Integral (mean members);
  divergence_measurable : forall x, core members x -> measurable on_means (fun y => D members x y)
}.
Definition means (M : prior_space) : space := {| outcome := mean (members M); reference := on_means M |}.
Notation prior M := (measure (means M)).

Section Priors.
  Context {M : prior_space}.
  Implicit Types (nu : prior M) (x : point (members M)) (xs past : list (point (members M))).

  Definition is_prior nu : Prop :=
    is_measure nu /\ ~ almost_everywhere (on_means M) (fun y => nu y = 0).

  (* I_m(x) = ∫ exp(−m·D(x‖y)) dν(y), and F_m, the set on which it is finite. *)
  Definition prior_integral nu x (m : R) : R := integrate nu (fun y => exp (- m * D _ x y)).
  Definition F nu (m : R) x : Prop := core _ x /\ is_integrable nu (fun y => exp (- m * D _ x y)).

  (* Pʸ(xⁿ) against the base, the mixture Q(xⁿ | xᵐ), and its mixing measure after xᵐ. *)
  Definition likelihood xs (y : mean (members M)) : R :=
    product (over xs (fun x => exp (log_likelihood _ (canonical _ y) x))).
  Definition evidence nu xs : R := integrate nu (likelihood xs).
  Definition has_evidence nu xs : Prop :=
    each xs (core _) /\ is_integrable nu (likelihood xs) /\ 0 < evidence nu xs.
  Definition Q nu xs past : R := evidence nu (past ++ xs) / evidence nu past.
  Fixpoint predictions nu xs past : list R :=
    match xs with [] => [] | x :: later => Q nu [x] past :: predictions nu later (past ++ [x]) end.
  Definition posterior nu past : prior M := fun y => nu y * likelihood past y / evidence nu past.
  Definition recovered_prior nu past : prior M :=
    reweighted nu (fun y => INR (length past) * D _ (average past) y).

  (* For n observations that average x: Q₁(xⁿ)/Q₂(xⁿ), and (1/n)·log(Q(xⁿ)/Pʸ(xⁿ)). *)
  Definition average_evidence nu x (n : R) : R := prior_integral nu x n / mass nu.
  Definition has_average_evidence nu x (n : R) : Prop :=
    0 < n /\ F nu n x /\ has_finite_mass nu /\ 0 < mass nu /\ 0 < prior_integral nu x n.
  Definition mixture_ratio (mu : prior M) nu x (n : R) : R := average_evidence mu x n / average_evidence nu x n.
  Definition mixture_gain nu (y : point (members M)) x (n : R) : R := D _ x y + ln (average_evidence nu x n) / n.
End Priors.

(** Codes. Letters and digits are 0, 1, 2, ..., and a list has one entry for each letter or block. *)

(* k(ℓ) = Σ β^(−ℓ(a)); the blocks of n letters in dictionary order; and their lengths ℓⁿ. *)
Definition kraft_sum (lengths : list R) (beta : R) : R := total (over lengths (fun l => Rpower beta (- l))).
Fixpoint blocks {A : Type} (items : list A) (n : nat) : list (list A) :=
  match n with O => [[]] | S m => flat_map (fun a => over (blocks items m) (cons a)) items end.
Definition block_lengths (lengths : list R) (n : nat) : list R := over (blocks lengths n) total.

Definition all_below (bound : nat) (numbers : list nat) : Prop := each numbers (fun a => (a < bound)%nat).
Definition encode (words : list (list nat)) (message : list nat) : list nat :=
  flat_map (fun a => nth a words []) message.
Definition is_uniquely_decodable (words : list (list nat)) : Prop :=
  forall m m', all_below (length words) m -> all_below (length words) m' ->
    encode words m = encode words m' -> m = m'.
Definition is_prefix_free (words : list (list nat)) : Prop :=
  NoDup words /\ forall w rest, In w words -> In (w ++ rest) words -> rest = [].

(* Real lengths for two letters or more, and a code for blocks that need not be decodable. *)
Record length_function : Type := {
  length_base : nat;
  letter_lengths : list R;
  length_function_sizes : (2 <= length_base /\ 2 <= length letter_lengths)%nat
}.
Record code : Type := {
  code_base : nat;
  letters : nat;
  block_size : nat;
  codewords : list (list nat);
  code_sizes : (2 <= code_base /\ 2 <= letters /\ 1 <= block_size)%nat;
  one_for_each_block : length codewords = (letters ^ block_size)%nat;
  code_digits : each codewords (all_below code_base)
}.
Definition codeword_lengths (c : code) : list R := over (codewords c) (fun w => INR (length w)).
(* The least ε such that each codeword is within ε digits a letter of ℓⁿ. *)
Definition code_distance (c : code) (lengths : list R) : R :=
  let pairs := combine (codeword_lengths c) (block_lengths lengths (block_size c)) in
  fold_right Rmax 0 (over pairs (fun pair => Rabs (fst pair - snd pair))) / INR (block_size c).

Definition has_prefix_code (lengths : list R) (beta : nat) : Prop :=
  exists c, code_base c = beta /\ codeword_lengths c = lengths
            /\ is_prefix_free (codewords c) /\ is_uniquely_decodable (codewords c).
Definition has_block_code (lengths : list R) (beta n : nat) (epsilon : R) : Prop :=
  exists c, code_base c = beta /\ letters c = length lengths /\ block_size c = n
            /\ is_uniquely_decodable (codewords c) /\ code_distance c lengths < epsilon.
